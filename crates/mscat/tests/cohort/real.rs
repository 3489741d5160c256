//! Public cohorts and instruments' files.

use std::path::{Path, PathBuf};

use mscat::atlas::{Direction, Population};
use mscat::cohort::{Cohort, Compensation, Config, Findings, Preparation, Scale, Study};
use mscat::formats::{Fcs, read_lines};
use ndarray::Axis;

use crate::auc;

fn data(path: &str) -> PathBuf {
    Path::new(&std::env::var("MSCAT_DATA").expect("MSCAT_DATA names the data folder")).join(path)
}

fn evaluate(name: &str) -> Findings {
    let config = Config::default();
    Study::new(&Cohort::read(data("cohorts").join(name), &config).unwrap(), &config)
        .unwrap()
        .evaluate()
        .unwrap()
}

fn assert_mass_cytometry(findings: &Findings, name: &str, count: usize) {
    let used: Vec<_> = findings.markers.iter().filter_map(|marker| marker.detector.as_ref()).collect();
    let listed = read_lines(data("cohorts").join(name).join("markers.txt")).unwrap();
    assert!(listed.iter().all(|marker| used.contains(&marker)));
    assert_eq!((findings.markers.len(), &findings.transform), (count, &Scale::arcsinh(5.0)));
}

#[test]
#[ignore = "needs MSCAT_DATA"]
fn the_default_earns_its_place() {
    let all = ["bcrxl_bodenmiller", "aml_flowcap", "covid_debiasi", "melanoma_sadefeldman"].map(evaluate);
    let mean = |method| all.iter().map(|findings| auc(findings, method)).sum::<f64>() / all.len() as f64;
    assert!(mean("combined") >= mean("paper") + 0.10 && mean("combined") >= mean("marker_summary") - 0.01);
    assert_mass_cytometry(&all[0], "bcrxl_bodenmiller", 24);
    // The leukaemia files' scale ends at 10,000, so the customary 150 would flatten most of it.
    assert_eq!((&all[1].transform, &all[2].transform), (&Scale::arcsinh(17.0), &Scale::None));
}

#[test]
#[ignore = "needs MSCAT_DATA"]
fn stimulation_makes_b_cells_high_in_ps6() {
    let findings = evaluate("bcrxl_bodenmiller");
    let is_known_answer = |population: &&Population| {
        ["CD20", "pS6"]
            .iter()
            .all(|name| population.defining.iter().any(|own| own.name == *name && own.deviation > 1.0))
    };
    // The verdict names the first three.
    let stimulated = findings.populations.iter().take(3).find(is_known_answer).expect("B cells high in pS6");
    let (association, gate) = (&stimulated.association, stimulated.gate.as_ref().unwrap());
    assert_eq!(
        (association.direction, &*findings.outcome.classes[association.class.unwrap()]),
        (Direction::Higher, "bcrxl")
    );
    assert!(gate.precision > 0.6 && gate.recall > 0.6, "{:?}", gate.conditions);
}

#[test]
#[ignore = "needs MSCAT_DATA"]
fn the_leukaemia_cohorts_odd_files_are_flagged() {
    let findings = evaluate("ball_good");
    // Seven antibodies are not in markers.txt, and thirteen channels are technical.
    assert_mass_cytometry(&findings, "ball_good", 39);
    let [odd] = &findings.confounders[..] else { panic!("{:?}", findings.confounders) };
    assert!(odd.follows_label() && odd.flagged == ["UPN10", "UPN22", "UPN35", "UPN45"], "{odd:?}");
}

#[test]
#[ignore = "needs MSCAT_DATA"]
fn each_instruments_file_is_compensated_by_its_own_matrix_or_not_at_all() {
    let mut with_matrix = Vec::new();
    for path in std::fs::read_dir(data("fcs")).unwrap().map(|entry| entry.unwrap().path()) {
        let Ok(fcs) = Fcs::open(&path) else { continue };
        let markers = Some(fcs.channels().iter().map(|channel| channel.name.clone()).collect::<Vec<_>>());
        let [measured, mut remixed] = [Compensation::None, Compensation::Auto].map(|compensation| {
            let preparation = Preparation {
                compensation,
                markers: markers.clone(),
                data_set: Some(1),
                ..Default::default()
            };
            preparation.read(&path.clone().into()).unwrap().0.values
        });
        if let Some(spillover) = fcs.spillover().unwrap() {
            let mixed = remixed.select(Axis(1), &spillover.channels).dot(&spillover.matrix);
            spillover
                .channels
                .iter()
                .zip(mixed.columns())
                .for_each(|(&at, new)| remixed.column_mut(at).assign(&new));
            with_matrix.push(path.file_stem().unwrap().to_str().unwrap().to_owned());
        }
        assert!((remixed - measured).iter().all(|gap| gap.abs() < 1e-6), "{}", path.display());
        assert!(
            !Preparation::default()
                .read(&path.into())
                .unwrap()
                .0
                .columns
                .iter()
                .any(|name| name.contains("Time"))
        );
    }
    with_matrix.sort();
    assert_eq!(
        with_matrix,
        ["accuri_c6plus_int32", "attune_nxt", "facsaria3_index_sorted", "fortessa_diva6"]
    );
}
