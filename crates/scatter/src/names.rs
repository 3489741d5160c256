//! Names for the columns of each output.

use crate::settings::Scattering;

impl Scattering {
    /// A name for each moment, such as `CD4|j=0.3|q=2`, by signal, then path, then power.
    pub fn feature_names(&self, signals: &[impl AsRef<str>]) -> Vec<String> {
        let powers: Vec<String> = (1..=self.moments).map(|q| format!("|q={q}")).collect();
        each_with(&self.embedding_names(signals), &powers)
    }

    /// A name for each column of an embedding, such as `CD4|j=0.3`, by signal, then path.
    pub fn embedding_names(&self, signals: &[impl AsRef<str>]) -> Vec<String> {
        let paths: Vec<String> = self.paths().iter().map(|path| format!("|j={path}")).collect();
        each_with(signals, &paths)
    }

    /// A name for each column of [`Self::wavelet_transform`], such as `CD4|j=3` or `CD4|low-pass`.
    pub fn wavelet_names(&self, signals: &[impl AsRef<str>]) -> Vec<String> {
        let filters: Vec<String> =
            (0..self.wavelet_count()).map(|j| format!("|j={j}")).chain(["|low-pass".into()]).collect();
        each_with(signals, &filters)
    }

    /// A name for each value of [`Covariances::correlations`](crate::Covariances::correlations), row after row.
    pub fn correlation_names(&self, signals: &[impl AsRef<str>]) -> Vec<String> {
        let parents = Self { order: self.order.saturating_sub(1), ..self.clone() };
        let mut names = Vec::new();
        for signal in signals {
            let paths = parents.embedding_names(&[signal]);
            for wavelet in 0..self.wavelet_count() {
                for (row, path) in paths.iter().enumerate() {
                    names
                        .extend(paths[..row].iter().map(|other| format!("corr({path};{other})|j={wavelet}")));
                    names.push(format!("log-sd({path})|j={wavelet}"));
                }
            }
        }
        names
    }
}

fn each_with(stems: &[impl AsRef<str>], endings: &[String]) -> Vec<String> {
    let mut names = Vec::with_capacity(stems.len() * endings.len());
    for stem in stems {
        names.extend(endings.iter().map(|ending| [stem.as_ref(), ending].concat()));
    }
    names
}
