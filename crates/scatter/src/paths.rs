use std::fmt;

/// A strictly increasing list of scales: the wavelets that a signal goes through, in turn.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Path(pub Vec<usize>);

impl Path {
    /// The number of wavelets on the path.
    pub fn order(&self) -> usize {
        self.0.len()
    }

    /// The finest scale that can extend the path.
    pub(crate) fn next_scale(&self) -> usize {
        self.0.last().map_or(0, |last| last + 1)
    }

    fn extended(&self, scale: usize) -> Self {
        Self([&self.0[..], &[scale]].concat())
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0
            .iter()
            .enumerate()
            .try_for_each(|(i, scale)| write!(f, "{}{scale}", if i == 0 { "" } else { "." }))
    }
}

pub(crate) fn count(wavelets: usize, order: usize) -> usize {
    let binomials = (0..order.min(wavelets)).scan(1.0, |choices, k| {
        *choices *= (wavelets - k) as f64 / (k + 1) as f64;
        Some(*choices)
    });
    (1.0 + binomials.sum::<f64>()).round() as usize
}

pub(crate) fn all(wavelets: usize, order: usize) -> Vec<Path> {
    let mut paths = vec![Path::default()];
    let mut next = 0;
    while let Some(parent) = paths.get(next).filter(|path| path.order() < order).cloned() {
        paths.extend((parent.next_scale()..wavelets).map(|scale| parent.extended(scale)));
        next += 1;
    }
    paths
}

/// What a column holds: `U[path]` of a signal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Tag {
    pub path: usize,
    pub signal: usize,
}

/// The paths as a tree, each known by its place in [`all`].
pub(crate) struct PathTree {
    paths: Vec<Path>,
    /// The place of each path's first extension. The others follow it, in order of scale.
    first_child: Vec<Option<usize>>,
    pub wavelets: usize,
}

impl PathTree {
    pub fn new(wavelets: usize, order: usize) -> Self {
        let paths = all(wavelets, order);
        let first_child = paths.iter().scan(1, |next, path| {
            let children = if path.order() < order { wavelets - path.next_scale() } else { 0 };
            *next += children;
            Some((children > 0).then_some(*next - children))
        });
        let first_child = first_child.collect();
        Self { paths, first_child, wavelets }
    }

    pub fn len(&self) -> usize {
        self.paths.len()
    }

    pub fn has_children(&self, path: usize) -> bool {
        self.first_child[path].is_some()
    }

    /// The finest scale that can extend a path.
    pub fn next_scale(&self, path: usize) -> usize {
        self.paths[path].next_scale()
    }

    pub fn child(&self, path: usize, scale: usize) -> usize {
        self.first_child[path].expect("only parents are extended") + scale - self.paths[path].next_scale()
    }

    /// For each scale, how many paths go on through it and every coarser one.
    pub fn parents_by_next_scale(&self) -> Vec<usize> {
        let mut counts = vec![0; self.wavelets];
        (0..self.len())
            .filter(|&path| self.has_children(path))
            .for_each(|path| counts[self.paths[path].next_scale()] += 1);
        counts
    }
}
