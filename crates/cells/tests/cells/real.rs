//! The public cohorts, which need no option.

use std::path::PathBuf;

use mscat_cells::{Scale, Source};
use mscat_formats::Sheet;

use crate::inspect;

#[test]
#[ignore = "needs MSCAT_DATA"]
fn public_cohorts_get_the_markers_and_scale_that_their_sources_describe() {
    let folder = PathBuf::from(std::env::var_os("MSCAT_DATA").expect("MSCAT_DATA is set")).join("cohorts");
    // The markers, the positions, the cofactor, and whether the columns are standardised.
    #[rustfmt::skip]
    let cohorts = [
        ("ball_good", 39, 0, Some(5.0), false), ("bcrxl_bodenmiller", 24, 0, Some(5.0), false),
        ("ball_relapse_flow", 10, 0, None, false), ("covid_debiasi", 11, 0, None, false),
        ("gbm_cytof_survival", 35, 0, None, false), ("melanoma_sadefeldman", 10, 0, None, false),
        ("melanoma_imc_spatial", 35, 2, None, false), ("breast_ki67_spatial", 1, 2, None, false),
        ("crc_codex_spatial", 0, 2, None, false), ("diabetes_imc_spatial", 0, 2, None, false),
        ("lung_vectra_spatial", 0, 2, None, false), ("kidney_igan_glomeruli", 14, 0, None, true),
    ];
    for (name, markers, positions, cofactor, is_standardised) in cohorts {
        let files = Sheet::read(folder.join(name).join("samples.csv")).unwrap().files().unwrap();
        let panel = inspect(&files.into_iter().map(Source::from).collect::<Vec<_>>()).panel;
        assert_eq!((panel.markers.len(), panel.positions.len()), (markers, positions), "{name}");
        assert_eq!(panel.scale, cofactor.map_or(Scale::None, Scale::arcsinh), "{name}");
        assert_eq!(!panel.units.is_empty(), is_standardised, "{name}");
    }
}
