//! The tree of paths, and the table that names each row of the output.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::design::{Design, Member, level_for};
use crate::error::{Result, at_most};
use crate::limits;

/// One wavelet of a filter bank.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wavelet {
    /// Its place in its bank.
    pub index: usize,
    /// Its scale, from 0 for the highest frequency. The rotations of a wavelet share one.
    pub scale: usize,
    /// The centre frequency, in hertz or cycles per pixel.
    pub frequency: f64,
    /// The standard deviation of its spectrum along the carrier, in the same unit.
    pub bandwidth: f64,
    /// How often the rate of its response can be halved: Kymatio's `j`.
    #[serde(default)]
    pub halvings: u32,
    /// In images, the direction it oscillates in: degrees anticlockwise from the horizontal, below 180.
    pub angle: Option<f64>,
}

impl Wavelet {
    pub(crate) fn describe(index: usize, member: &Member, sample_rate: f64) -> Self {
        let Member { filter, scale, angle, level: halvings, .. } = *member;
        let degrees = ((angle.to_degrees() + 360.0) * 1e9).round() / 1e9 % 180.0;
        let (frequency, bandwidth) = (filter.frequency * sample_rate, filter.along * sample_rate);
        Self { index, scale, frequency, bandwidth, halvings, angle: filter.across.map(|_| degrees) }
    }
}

/// One row of the output. It displays as a short name: `S0`, `S1_j3`, or for an image `S2_j0a90_j1a30`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Path {
    /// The wavelets applied, one from each bank in turn.
    pub wavelets: Vec<Wavelet>,
    /// The row of the path without its last wavelet.
    pub parent: Option<usize>,
    /// The input samples or pixels between two values of its scalogram.
    pub stride: usize,
}

impl Path {
    /// The number of wavelets applied.
    pub fn order(&self) -> usize {
        self.wavelets.len()
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "S{}", self.order())?;
        self.wavelets.iter().try_for_each(|wavelet| match wavelet.angle {
            Some(degrees) => write!(f, "_j{}a{degrees:.0}", wavelet.scale),
            None => write!(f, "_j{}", wavelet.scale),
        })
    }
}

/// A path as the cascade needs it. Nodes are in the order of the output's rows, the root first.
#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub order: usize,
    /// Its last wavelet's place in bank `order - 1`.
    pub wavelet: usize,
    pub level: u32,
    pub parent: usize,
    pub children: std::ops::Range<usize>,
}

/// Grows the tree breadth first, which sorts it by order and then by wavelet.
pub(crate) fn grow(design: &Design) -> Result<Vec<Node>> {
    let followers = |order: usize, parent: Option<Member>| {
        let bank = design.banks.get(order).into_iter().flatten().enumerate();
        bank.filter(move |(_, child)| {
            !design.prune || parent.is_none_or(|parent| design.convention.feeds(&parent, child))
        })
    };
    let mut nodes = vec![Node { order: 0, wavelet: 0, level: 0, parent: 0, children: 0..0 }];
    let mut parent = 0;
    while let Some(&Node { order, wavelet, level: finest, .. }) = nodes.get(parent) {
        let first = nodes.len();
        let last_wavelet = order.checked_sub(1).map(|bank| design.banks[bank][wavelet]);
        for (wavelet, member) in followers(order, last_wavelet) {
            // A modulus is sampled finely enough for itself, and for every wavelet still to filter it.
            let critical = followers(order + 1, Some(*member))
                .map(|(_, next)| level_for(2.0 * (next.filter.frequency + 2.0 * next.filter.along)))
                .fold(member.level, u32::min);
            let level = critical.saturating_sub(design.oversampling).clamp(finest, design.level);
            nodes.push(Node { order: order + 1, wavelet, level, parent, children: 0..0 });
        }
        at_most("paths", nodes.len(), limits::PATHS, "use fewer banks, wavelets or rotations")?;
        nodes[parent].children = first..nodes.len();
        parent += 1;
    }
    Ok(nodes)
}

pub(crate) fn table(design: &Design, nodes: &[Node], sample_rate: f64) -> Vec<Path> {
    let mut paths = vec![Path { wavelets: Vec::new(), parent: None, stride: 1 }];
    for node in &nodes[1..] {
        let last = Wavelet::describe(node.wavelet, &design.banks[node.order - 1][node.wavelet], sample_rate);
        let wavelets = [&paths[node.parent].wavelets[..], &[last]].concat();
        paths.push(Path { wavelets, parent: Some(node.parent), stride: 1 << node.level });
    }
    paths
}
