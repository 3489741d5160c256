//! A simulated cohort in which one population grows with a hidden dose, which every outcome follows.

use std::fmt::Write;

use mscat::formats::{Sheet, write_csv};
use mscat_datasets::clouds::white_noise;
use serde_json::Value;

use crate::scratch::Scratch;

pub const SAMPLES: usize = 24;
pub const CELLS: usize = 200;
pub const QUICK: &str = "--scales 3 --order 1 --repeats 2 --permutations 199";

/// From 0 to 23, in another order than the samples'.
pub fn dose(sample: usize) -> usize {
    sample * 7 % SAMPLES
}

/// Whether a cell is one of those that are high in CD20.
pub fn is_member(sample: usize, cell: usize) -> bool {
    cell * 13 % CELLS < 10 + 3 * dose(sample)
}

impl Scratch {
    /// Writes `NAME.csv` and its samples, `NAME0.csv` and so on. `shoe` follows nothing, and neither does `visit`.
    pub fn write_cohort(&self, name: &str, seed: u64) {
        let mut sheet = "sample,file,label,grade,level,months,died,age,shoe,visit,data\n".to_owned();
        let noise = white_noise(SAMPLES, 3, seed + 999);
        for sample in 0..SAMPLES {
            let mut cells = white_noise(CELLS, 3, seed + sample as u64);
            (0..CELLS).filter(|&cell| is_member(sample, cell)).for_each(|cell| cells[[cell, 2]] += 12.0);
            let file = std::fs::File::create(self.path(&format!("{name}{sample}.csv"))).unwrap();
            write_csv(file, &["CD3", "CD4", "CD20"], cells.view()).unwrap();

            let dose = dose(sample);
            let label = ["control", "case"][dose / 12];
            let grade = ["one", "two", "many"][dose / 8];
            let level = 0.5 + dose as f64;
            let months = 60.0 - 2.0 * level;
            let died = usize::from(dose % 4 != 1);
            let age = 40.0 + level + noise[[sample, 0]];
            let shoe = 40.0 + noise[[sample, 1]];
            let visit = ["pre", "post"][dose % 2];
            let outcomes = format!("{label},{grade},{level},{months},{died}");
            writeln!(sheet, "{name}{sample},{name}{sample}.csv,{outcomes},{age},{shoe},{visit},simulated")
                .unwrap();
        }
        self.write(&format!("{name}.csv"), sheet);
    }

    pub fn read_json(&self, name: &str) -> Value {
        serde_json::from_slice(&std::fs::read(self.path(name)).unwrap()).unwrap()
    }

    /// One column of a CSV file, as text.
    pub fn column(&self, file: &str, name: &str) -> Vec<String> {
        Sheet::read(self.path(file)).unwrap().column(name).unwrap().into_iter().map(Into::into).collect()
    }

    pub fn numbers(&self, file: &str, name: &str) -> Vec<f64> {
        self.column(file, name).iter().map(|text| text.parse().unwrap()).collect()
    }
}

/// A folder with the cohorts `a.csv` and `b.csv`.
pub fn two_cohorts() -> Scratch {
    let scratch = Scratch::new();
    scratch.write_cohort("a", 0);
    scratch.write_cohort("b", 5000);
    scratch
}

pub fn text(bytes: &[u8]) -> &str {
    std::str::from_utf8(bytes).unwrap()
}
