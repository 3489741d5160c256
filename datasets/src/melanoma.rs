//! T cells of 54 melanoma patients given immunotherapy, imaged by MIBI.
//!
//! The data is version 1 of Mendeley Data doi:10.17632/79y7bht7tf.1, under CC BY 4.0. Its values are already
//! logged and divided by each cell's sum, so they take no further transform.

use std::collections::HashMap;
use std::path::Path;

use mscat_formats::{Sheet, TableFile};
use ndarray::Axis;

use crate::{Error, Sample};

/// The file of cells: a patient's `id`, then one column per marker.
pub const CELLS: &str = "cell_protein_data.csv";
/// The file of patients, with the columns `id` and `response_binary`.
pub const PATIENTS: &str = "patient_info.csv";
/// The labels for progressive or stable disease, and for a partial or complete response.
pub const LABELS: [&str; 2] = ["non-responder", "responder"];
/// The deposit's markers, in its order.
#[rustfmt::skip]
pub const MARKERS: [&str; 29] = [
    "beta-tubulin", "CD11b", "CD11c", "CD14", "CD163", "CD20", "CD3", "CD31", "CD4", "CD45", "CD45RO", "CD56",
    "CD68", "CD8", "dsDNA", "FOXP3", "Granzyme B", "HLA class 1 A, B, and C, Na-K-ATPase", "HLA DPDQDR",
    "IDO-1", "Ki-67", "LAG3", "PD-1", "PD-L1", "Podoplanin", "SMA", "SOX10", "TIM-3", "Vimentin",
];

/// Reads the deposit's two files from `folder`, giving one sample per patient in the order of [`PATIENTS`].
pub fn load(folder: impl AsRef<Path>) -> Result<Vec<Sample>, Error> {
    let (cells_path, patients_path) = (folder.as_ref().join(CELLS), folder.as_ref().join(PATIENTS));
    let patients = Sheet::read(&patients_path)?;
    let (ids, responses) = (patients.unique("id")?, patients.filled("response_binary")?);

    let file = TableFile::open(&cells_path)?;
    let id = file.find("id")?;
    let markers = MARKERS.iter().map(|marker| file.find(marker)).collect::<Result<Vec<_>, _>>()?;
    let table = file.read(&markers, &[id])?;
    let fault = |cause| Error::Layout { path: cells_path.clone(), cause };
    let mut rows: HashMap<&str, Vec<usize>> = ids.iter().map(|&id| (id, Vec::new())).collect();
    for (row, id) in table.text[0].values.iter().enumerate() {
        let unknown =
            || fault(format!("cell {} belongs to patient {id:?}, who is not in {PATIENTS}", row + 1));
        rows.get_mut(id.as_str()).ok_or_else(unknown)?.push(row);
    }

    let sample = |((id, response), line): ((&str, &str), &u64)| {
        let Some(label) = response.parse().ok().and_then(|response: usize| LABELS.get(response)) else {
            let cause = format!("response_binary on line {line} is {response:?}, but must be 0 or 1");
            return Err(Error::Layout { path: patients_path.clone(), cause });
        };
        if rows[id].is_empty() {
            return Err(fault(format!("patient {id:?} has no cells")));
        }
        let (markers, cells) = (table.columns.clone(), table.values.select(Axis(0), &rows[id]));
        Ok(Sample { name: id.into(), patient: id.into(), label: label.to_string(), markers, cells })
    };
    ids.into_iter().zip(responses).zip(patients.lines()).map(sample).collect()
}
