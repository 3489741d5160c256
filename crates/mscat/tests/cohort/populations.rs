//! Which cells: populations with their gates, and the user's own cell types.

use mscat::atlas::Direction;
use mscat::cohort::{Config, Points, Sample, Scale, Source};
use ndarray::{Array2, s};

use crate::{auc, evaluated, noise, quick, study};

const CELLS: usize = 600;

/// Raw intensities, of which the first cells are bright in CD20. Cases have eight times as many of those.
fn spiked(index: usize) -> Sample {
    let mut cells = noise(CELLS, 4, index as u64) * 0.5 + 1.0;
    cells.slice_mut(s![..[3, 24][index % 2], 1]).mapv_inplace(|value| value + 4.0);
    let points = Points::named(["CD3", "CD20", "CD4", "CD8"], cells.mapv(|value| 5.0 * value.sinh()));
    Sample::new(format!("s{index}"), points).with("label", ["control", "case"][index % 2])
}

#[test]
fn a_rare_population_is_found_with_a_gate_that_gives_its_cells() {
    let mut config = quick();
    config.preparation.scale = Some(Scale::arcsinh(5.0));
    let whole = study((0..24).map(spiked).collect(), &config).unwrap();
    let findings = whole.evaluate_beside(&[]).unwrap();
    let population = &findings.populations[0];
    let association = &population.association;
    assert_eq!(
        (association.direction, &*findings.outcome.classes[association.class.unwrap()]),
        (Direction::Higher, "case")
    );
    assert!(
        population.name.starts_with("CD20+") && (association.frequencies[1] - 0.04).abs() < 0.01,
        "{population:?}"
    );

    let cells = whole.score_cells(&findings, 1).unwrap();
    let members: Vec<usize> = (0..CELLS).filter(|&row| cells.populations[row] == Some(0)).collect();
    assert!(
        members.len() >= 20 && members.iter().all(|&row| row < 24 && cells.scores[row] > 0.0),
        "{members:?}"
    );

    let conditions = population.gate.iter().flat_map(|gate| &gate.conditions);
    config.preparation.gates = conditions.map(|condition| condition.to_string().parse().unwrap()).collect();
    let gated = config.preparation.read(&spiked(1).source).unwrap().0.values.nrows();
    assert!((20..=26).contains(&gated), "{gated} cells pass {:?}", config.preparation.gates);

    let model = whole.fit().unwrap();
    assert_eq!(model.populations()[0], population.name);
    assert!((model.predict(&spiked(101)).unwrap().frequencies[0] - 0.04).abs() < 0.01);
}

/// Cells of three types. Cases have more B cells and, if there are markers, brighter T cells.
fn typed(index: usize, markers: usize) -> Sample {
    let is_case = index % 2 == 1;
    let b_cells = 20 + index % 7 + if is_case { 25 } else { 0 };
    let code = |cell: usize| if cell < b_cells { 0 } else { 1 + cell as u32 % 2 };
    let mut cells = noise(150, markers, index as u64);
    cells += &Array2::from_shape_fn(cells.dim(), |(cell, marker)| {
        f64::from(is_case && marker == 1 && code(cell) == 1)
    });
    let source = Source::from(Points::named(["CD4", "Ki67"].into_iter().take(markers), cells));
    Sample::new(
        format!("s{index}"),
        source.with_text(
            "cell_type",
            ["B", "T", "NK"].map(String::from).into(),
            (0..150).map(code).collect(),
        ),
    )
    .with("label", ["control", "case"][index % 2])
}

#[test]
fn results_are_given_by_the_users_own_cell_types() {
    let findings = evaluated((0..20).map(|index| typed(index, 2)).collect(), &quick());
    let of = |name: &str| findings.cell_types.iter().find(|own| own.name == name).unwrap();
    assert!(of("B").statistic > 0.0 && of("B").p_value < 0.05 && of("B").shares[0] == 20.0 / 150.0);
    assert_eq!(of("T").markers.iter().map(|marker| &marker.name).collect::<Vec<_>>(), ["Ki67"]);
    assert!(of("NK").markers.is_empty() && auc(&findings, "cell_type_means") > 0.95);
}

#[test]
fn a_table_of_types_alone_serves() {
    let study =
        study((0..20).map(|index| typed(index, 0)).collect(), &Config { permutations: 199, ..quick() })
            .unwrap();
    let findings = study.evaluate().unwrap();
    assert!(
        findings.is_predictive()
            && auc(&findings, "cell_types") == 1.0
            && findings.row("scattering").is_none()
    );
    assert_eq!(study.featuriser().names(), ["share(B)", "share(NK)", "share(T)"]);
    assert_eq!(study.fit().unwrap().predict(&typed(31, 0)).unwrap().class.as_deref(), Some("case"));
}
