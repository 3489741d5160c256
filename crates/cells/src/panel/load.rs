//! One pass over a file: its markers compensated and gated, and all else that is wanted of its cells.

use ndarray::{Array2, Axis};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::compensation::{compensate, is_identity};
use super::images::numbered;
use super::selection::{Fault, Place, Test, leave_out};
use super::state::{holds_matrix, is_declared_done, look_transformed};
use super::{ChannelState, Compensation, Panel, Spill};
use crate::condition::Condition;
use crate::error::{Error, Result};
use crate::simd::vectorised;
use crate::source::{Coded, Columns, Head, Opened};
use crate::values::{Values, select};

/// A sample's cells before the scale.
pub(crate) struct Cells {
    pub values: Values,
    pub rows: Vec<usize>,
    pub file_rows: usize,
    pub types: Option<Coded>,
    pub positions: Option<Array2<f64>>,
    pub images: Option<Vec<u32>>,
    pub triangles: Vec<[usize; 3]>,
    pub technical: Option<Array2<f64>>,
    pub non_finite: usize,
    /// One per marker; none for genes.
    pub states: Vec<ChannelState>,
    /// Whether a matrix was applied, and changed a column that is used.
    pub is_compensated: bool,
    /// Whether a matrix was given or found, or the markers are compensated already.
    pub has_matrix: bool,
    /// The values in each column of text that a filter or gate tests, before either.
    pub tested_levels: Vec<(Condition, Vec<String>)>,
}

impl Panel {
    /// Reads the markers' `columns`, and whatever else the panel names.
    pub(crate) fn load(&self, mut file: Opened, columns: &[usize]) -> Result<Cells> {
        let (head, filters) = (file.head.clone(), std::mem::take(&mut file.filters));
        let mut wanted = Columns::default();
        *if self.components > 0 { &mut wanted.sparse } else { &mut wanted.dense } = columns.to_vec();
        let width = wanted.dense.len();
        let mut test = |condition| Test::new(condition, &head, self.is_version_1, &mut wanted);
        let filters = filters.iter().map(&mut test).collect::<Result<Vec<_>>>()?;
        let gates = self.gates.iter().map(&mut test).collect::<Result<Vec<_>>>()?;
        let is_used =
            |column: &usize| columns.contains(column) || gates.iter().any(|gate| gate.column == *column);
        let matrix = self.pending_matrix(&head);
        let spillover = matrix.as_ref().ok().and_then(Option::as_ref);
        let spillover =
            spillover.filter(|found| !is_identity(found) && found.channels.iter().any(is_used)).cloned();
        let mut places =
            |columns: &[usize]| columns.iter().map(|&column| wanted.dense_place(column)).collect::<Vec<_>>();
        let mixed = places(spillover.as_ref().map_or(&[], |found| &found.channels));
        let positions =
            self.positions.iter().map(|name| head.layout.find(name).ok()).collect::<Option<Vec<_>>>();
        let positions = places(&positions.unwrap_or_default());
        let technical = places(&head.layout.locate(&self.technical, false).unwrap_or_default());
        let types = self.cell_type.as_ref().map(|name| head.layout.find_tested(name)).transpose()?;
        let types = types.map(|column| wanted.text_place(column));
        let images = self.image_columns(&head.layout)?;
        let images: Vec<usize> = images.into_iter().map(|column| wanted.text_place(column)).collect();

        let mut read = file.read(&wanted)?;
        if self.is_version_1 {
            divide_by_gains(&head, &wanted.dense, &mut read.dense);
        }
        let mut kept: Vec<usize> = (0..read.rows.len()).collect();
        filters.iter().try_for_each(|filter| filter.apply(&mut kept, &read.dense, &read.text))?;
        let technical = finite_rows(&read.dense, &kept, &technical);

        let is_transformed = look_transformed(&head, &columns[..width], &read.dense);
        // Compensation comes before any transform, so a matrix over a transformed channel has been applied.
        let was_applied = self.judges_values
            && (0..width)
                .any(|marker| is_transformed[marker] && (matrix.is_err() || mixed.contains(&marker)));
        let has_matrix = was_applied || matrix?.is_some();
        let spillover = spillover.filter(|_| !was_applied);
        let mut used: Vec<usize> = (0..width).chain(positions.iter().copied()).collect();
        used.extend(mixed.iter().filter(|&&place| spillover.is_some() && place >= width));
        let faults = faults(&read.sparse, &read.dense, &kept, &wanted, &used);
        let non_finite = leave_out(&mut kept, &faults, &head, &read.rows, self.access.is_strict)?;
        if let Some(spillover) = &spillover {
            if self.components > 0 {
                return Err(Error::setting(
                    "components",
                    self.components,
                    "0 for files that need compensation",
                ));
            }
            compensate(&mut read.dense, &mixed, &spillover.matrix)?;
        }
        gates.iter().try_for_each(|gate| gate.apply(&mut kept, &read.dense, &read.text))?;

        let state = |marker: usize| {
            let spillover = match mixed.contains(&marker) {
                true if !was_applied => Spill::Applied,
                true => Spill::Done,
                false if is_declared_done(&head, columns[marker]) => Spill::Done,
                false => Spill::Unknown,
            };
            ChannelState { spillover, is_transformed: is_transformed[marker] }
        };
        let states: Vec<ChannelState> = (0..width).map(state).collect();
        let levels = |test: &Test| match test.place {
            Place::Text(place) => Some((test.condition.clone(), read.text[place].levels.clone())),
            Place::Dense(_) => None,
        };
        let is_whole = kept.len() == read.rows.len();
        Ok(Cells {
            rows: kept.iter().map(|&cell| read.rows[cell]).collect(),
            file_rows: head.file_rows.unwrap_or(read.rows.len()),
            types: types.map(|place| read.text[place].select(&kept)),
            positions: (!positions.is_empty()).then(|| middles(select(&read.dense, &kept, &positions))),
            images: numbered(&images.iter().map(|&place| &read.text[place]).collect::<Vec<_>>(), &kept),
            triangles: if is_whole { head.triangles } else { Vec::new() },
            technical,
            non_finite,
            is_compensated: spillover.is_some(),
            has_matrix: has_matrix || states.iter().any(|state| state.spillover == Spill::Done),
            states,
            tested_levels: filters.iter().chain(&gates).filter_map(levels).collect(),
            values: match self.components {
                0 if is_whole && width == wanted.dense.len() => Values::Dense(read.dense),
                0 => Values::Dense(select(&read.dense, &kept, &Vec::from_iter(0..width))),
                _ => {
                    Values::Sparse(kept.iter().map(|&cell| std::mem::take(&mut read.sparse[cell])).collect())
                }
            },
        })
    }

    /// Whether a file has a matrix of its own that would change its markers, whether or not the panel applies it.
    pub(super) fn is_mixed(&self, head: &Head, columns: &[usize], cells: &Cells) -> bool {
        let own = Self { compensation: Compensation::Own, ..self.clone() };
        let is_raw = !self.judges_values || !cells.states.iter().any(|state| state.is_transformed);
        holds_matrix(head)
            && is_raw
            && own.pending_matrix(head).map_or(true, |found| {
                found.is_some_and(|found| found.channels.iter().any(|column| columns.contains(column)))
            })
    }
}

impl Cells {
    /// A hash that depends on neither the cells' order nor the last digits that a spreadsheet rounds.
    pub fn fingerprint(&self) -> u64 {
        let has_markers = !matches!(&self.values, Values::Dense(values) if values.ncols() == 0);
        let Some(types) = self.types.as_ref().filter(|_| !has_markers) else {
            return self.values.fingerprint();
        };
        // Without positions, equal counts of a few types are no sign of a copy, so the order counts.
        let hash = |cell: usize| {
            let bits = |seed: u64, &x: &f64| seed.rotate_left(21) ^ u64::from((x as f32).to_bits());
            let place = self
                .positions
                .as_ref()
                .map_or(cell as u64, |positions| positions.row(cell).iter().fold(0, bits));
            xxh3_64_with_seed(types.value(cell).as_bytes(), place)
        };
        (0..self.rows.len()).map(hash).fold(0, u64::wrapping_add)
    }
}

/// The values of these cells that are not finite, among all the sparse columns and the dense ones at `places`.
fn faults(
    sparse: &[Vec<(u32, f32)>],
    dense: &Array2<f64>,
    cells: &[usize],
    columns: &Columns,
    places: &[usize],
) -> Vec<Fault> {
    let mut faults = Vec::new();
    let is_dense_sound = vectorised(
        #[inline(always)]
        || {
            let mut is_sound = true;
            for value in dense.as_slice_memory_order().expect("a table that was read is contiguous") {
                is_sound &= value.is_finite();
            }
            is_sound
        },
    );
    if is_dense_sound && sparse.is_empty() {
        return faults;
    }
    for &cell in cells {
        let of_sparse = sparse.get(cell).into_iter().flatten().filter(|(_, value)| !value.is_finite());
        faults.extend(of_sparse.map(|&(place, value)| Fault {
            cell,
            column: columns.sparse[place as usize],
            value: value.into(),
        }));
        if !is_dense_sound {
            let of_dense = places.iter().map(|&place| Fault {
                cell,
                column: columns.dense[place],
                value: dense[(cell, place)],
            });
            faults.extend(of_dense.filter(|fault| !fault.value.is_finite()));
        }
    }
    faults
}

/// Those of the cells whose values at `places` are all finite, unless they are few or there are no places.
fn finite_rows(dense: &Array2<f64>, cells: &[usize], places: &[usize]) -> Option<Array2<f64>> {
    places.first()?;
    let is_finite = |&cell: &usize| places.iter().all(|&place| dense[(cell, place)].is_finite());
    let finite: Vec<usize> = cells.iter().copied().filter(is_finite).collect();
    (2 * finite.len() > cells.len()).then(|| select(dense, &finite, places))
}

/// Positions as they are or, given the four sides of each cell's box, its middle.
fn middles(positions: Array2<f64>) -> Array2<f64> {
    match positions.view().split_at(Axis(1), 2) {
        (least, greatest) if greatest.ncols() == 2 => (&least + &greatest) / 2.0,
        _ => positions,
    }
}

/// Format version 1 applied `$PnG` to logarithmic channels too.
fn divide_by_gains(head: &Head, columns: &[usize], values: &mut Array2<f64>) {
    let Some(fcs) = &head.fcs else { return };
    for (mut values, channel) in
        values.columns_mut().into_iter().zip(columns.iter().map(|&column| &fcs.channels()[column]))
    {
        if channel.decades > 0.0 {
            values /= channel.gain;
        }
    }
}
