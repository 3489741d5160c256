//! The panel that models of format version 1 hold.

use std::collections::BTreeMap;

use mscat_formats::Slot;
use serde::Deserialize;

use super::{Compensation, Expected, Panel, Scale};
use crate::columns::Marker;
use crate::condition::Condition;
use crate::source::Access;

/// A panel as format version 1 saved it, less its components.
///
/// As a [`Panel`] it reads new files as it read its training files: markers are found by their literal names, an FCS
/// file gives its first data set with `$PnG` applied to every channel, meshes stay as stored, and no cell is left out.
#[derive(Clone, Debug, Deserialize)]
#[allow(missing_docs, reason = "the fields are those of `Panel`")]
pub struct PanelV1 {
    pub matrix: Slot,
    pub markers: Vec<Marker>,
    pub compensation: Compensation,
    pub gates: Vec<Condition>,
    pub scale: Scale,
    pub unnamed_width: Option<usize>,
    pub components: usize,
    #[serde(default)]
    pub labels: BTreeMap<String, String>,
    #[serde(default)]
    pub compensated: Option<bool>,
    #[serde(default)]
    pub labels_agree: bool,
}

impl From<PanelV1> for Panel {
    fn from(old: PanelV1) -> Self {
        let PanelV1 { unnamed_width, labels, compensated, labels_agree, .. } = old;
        Self {
            matrix: old.matrix,
            markers: old.markers,
            compensation: old.compensation,
            gates: old.gates,
            scale: old.scale,
            units: Vec::new(),
            components: old.components,
            cell_type: None,
            cell_types: Vec::new(),
            positions: Vec::new(),
            images: None,
            technical: Vec::new(),
            access: Access { data_set: Some(1), is_strict: true, ..Access::default() },
            judges_values: false,
            is_version_1: true,
            expected: Expected { unnamed_width, labels, labels_agree, compensated, ..Expected::default() },
        }
    }
}
