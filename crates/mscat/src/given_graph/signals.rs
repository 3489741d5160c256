//! Signals that any graph has.

use mscat_progress::{Cancelled, Meter, Stage, Watcher};
use mscat_scatter::diracs;
use ndarray::Array2;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::{Graph, GraphError};
use crate::{SignalFamily, Transform, TransformError};

/// The nodes that one thread takes at a time.
const STRIPE: usize = 256;

impl Graph {
    /// The names of the signals that stand in for a cloud's coordinates.
    pub const OWN_SIGNALS: [&'static str; 2] = ["degree", "clustering"];

    /// The transform's signals, one row per node. A graph has no coordinates, so in their place come each node's
    /// degree and its clustering coefficient, which do not depend on how the nodes are numbered.
    pub fn signals(&self, transform: &Transform, watcher: Watcher<'_>) -> Result<Array2<f64>, GraphError> {
        let nodes = self.nodes();
        match transform.signals {
            SignalFamily::Coordinates => {
                let columns =
                    [self.degrees(1.0), self.clustering(watcher).or(Err(TransformError::Cancelled))?];
                Ok(Array2::from_shape_fn((nodes.len(), 2), |(node, signal)| columns[signal][node]))
            }
            SignalFamily::Diracs(count) => {
                let hash = |(node, _): (usize, usize)| xxh3_64(nodes[node].as_bytes()) as f64;
                let hashes = Array2::from_shape_fn((nodes.len(), 1), hash);
                Ok(diracs(hashes.view(), count, transform.seed).map_err(TransformError::from)?)
            }
            _ => Err(GraphError::NoShape),
        }
    }

    /// The share of the pairs of a node's neighbours that are linked, with weights as in Zhang and Horvath (2005).
    fn clustering(&self, watcher: Watcher<'_>) -> Result<Vec<f64>, Cancelled> {
        let links = || self.edges().iter().filter(|edge| edge.from != edge.to);
        let heaviest = links().map(|edge| edge.weight).fold(0.0, f64::max);
        let mut neighbours = vec![Vec::new(); self.nodes().len()];
        for edge in links() {
            neighbours[edge.from as usize].push((edge.to as usize, edge.weight / heaviest));
            neighbours[edge.to as usize].push((edge.from as usize, edge.weight / heaviest));
        }
        // Following each edge only towards the busier node keeps hubs cheap (Chiba and Nishizeki, 1985).
        let rank = |node: usize| (neighbours[node].len(), node);
        let upward = |(node, own): (usize, &Vec<(usize, f64)>)| -> Vec<_> {
            own.iter().copied().filter(|&(other, _)| rank(other) > rank(node)).collect()
        };
        let busier: Vec<_> = neighbours.iter().enumerate().map(upward).collect();

        let of_node = |weights: &mut [f64], own: &[(usize, f64)]| {
            own.iter().for_each(|&(other, weight)| weights[other] = weight);
            let (mut degree, mut pairs, mut triangles) = (0.0, 0.0, 0.0);
            for &(other, weight) in own {
                pairs += weight * degree;
                degree += weight;
                triangles +=
                    weight * busier[other].iter().map(|&(third, link)| link * weights[third]).sum::<f64>();
            }
            own.iter().for_each(|&(other, _)| weights[other] = 0.0);
            if triangles > 0.0 { triangles / pairs } else { 0.0 }
        };
        let meter = Meter::start(watcher, Stage::Searching, neighbours.len())?;
        let mut shares = vec![0.0; neighbours.len()];
        let stripes = shares.par_chunks_mut(STRIPE).zip(neighbours.par_chunks(STRIPE));
        stripes.try_for_each_init(
            || vec![0.0; neighbours.len()],
            |weights, (shares, stripe)| {
                shares.iter_mut().zip(stripe).for_each(|(share, own)| *share = of_node(weights, own));
                meter.advance(stripe.len())
            },
        )?;
        Ok(shares)
    }
}
