//! Working on a welded mesh, while inputs and outputs keep the order of its file.

use mscat_formats::{Shape, Welded};
use ndarray::{Array2, ArrayView2, Axis, CowArray, Ix2};

use crate::{Cloud, TransformError};

/// The way between a cloud as it was given and the same cloud after [`Shape::welded`].
///
/// Exporters split vertices at seams and leave unused ones, which would cut the surface apart. A sound mesh is left
/// as it is, and so is a cloud without faces.
#[derive(Clone, Debug, Default)]
pub struct Weld(Option<Welded>);

impl Weld {
    /// Welds the cloud, if it is a mesh that needs it.
    pub fn of(Cloud { points, triangles }: Cloud<'_>) -> Self {
        // What is no mesh at all is left for the transform, which names the fault.
        let is_mesh = !triangles.is_empty()
            && points.ncols() == 3
            && points.iter().all(|coordinate| coordinate.is_finite())
            && triangles.as_flattened().iter().all(|&vertex| vertex < points.nrows());
        let welded =
            is_mesh.then(|| Shape { points: points.to_owned(), triangles: triangles.to_vec() }.welded());
        Self(
            welded.filter(|welded| welded.kept.len() < points.nrows() || welded.shape.triangles != triangles),
        )
    }

    /// The cloud to work on, in place of the one that this was made of.
    pub fn cloud<'a, 'given: 'a>(&'a self, given: Cloud<'given>) -> Cloud<'a> {
        match &self.0 {
            Some(Welded { shape, .. }) => Cloud { points: shape.points.view(), triangles: &shape.triangles },
            None => Cloud { points: given.points.reborrow(), triangles: given.triangles },
        }
    }

    /// Takes values with one row per given point to one row per welded point.
    pub fn gather<'a>(&self, values: ArrayView2<'a, f64>) -> Result<CowArray<'a, f64, Ix2>, TransformError> {
        match &self.0 {
            Some(Welded { places, .. }) if places.len() != values.nrows() => {
                Err(mscat_scatter::Error::WrongLength { rows: values.nrows(), points: places.len() }.into())
            }
            Some(Welded { kept, .. }) => Ok(values.select(Axis(0), kept).into()),
            None => Ok(values.into()),
        }
    }

    /// Takes values with one row per welded point back to the given points. A point in no face gets zeros.
    pub fn spread(&self, values: Array2<f64>) -> Array2<f64> {
        match &self.0 {
            Some(welded) => welded.in_file_order(values.view()),
            None => values,
        }
    }

    /// As [`Self::spread`] for each point's mass, which only the first of a point's copies gets.
    pub fn spread_masses(&self, masses: Vec<f64>) -> Vec<f64> {
        let Some(Welded { kept, places, .. }) = &self.0 else { return masses };
        let mut spread = vec![0.0; places.len()];
        kept.iter().zip(masses).for_each(|(&vertex, mass)| spread[vertex] = mass);
        spread
    }
}
