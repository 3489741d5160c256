//! Other explanations of a result are found by their values, and only true ones are named.

use mscat::cohort::{Config, Confounder, Factor, Findings, Note, Recheck, Sample};

use crate::{evaluated, noise, normal, quick, sample, shifted, study};

/// Two alternating classes that differ in their cells, with one more column.
fn with_column(count: usize, column: &str, value: impl Fn(usize) -> String) -> Vec<Sample> {
    shifted(count).into_iter().enumerate().map(|(index, one)| one.with(column, value(index))).collect()
}

#[track_caller]
fn only(findings: &Findings) -> &Confounder {
    let [only] = &findings.confounders[..] else { panic!("{:?}", findings.confounders) };
    only
}

#[test]
fn a_batch_effect_is_named_and_vanishes_when_batches_are_held_out() {
    // Each batch has a shift of its own, and all but one of its samples are of one class.
    let member = |index: usize| {
        let batch = index / 8;
        let mut cells = noise(60, 4, index as u64);
        cells.column_mut(batch).mapv_inplace(|value| value + 3.0);
        sample(index, (batch + usize::from(index.is_multiple_of(8))) % 2, cells)
            .with("batch", batch.to_string())
    };
    let findings = evaluated((0..32).map(member).collect(), &quick());
    let batch = only(&findings);
    let Recheck::Rows(rows) = &batch.recheck else { panic!("{batch:?}") };
    assert!(findings.is_predictive() && batch.follows_label());
    assert!((batch.association - 0.75).abs() < 1e-12 && rows[0].accuracy.unwrap() < 0.7, "{batch:?}");
}

#[test]
fn batches_that_nest_in_the_outcome_cannot_be_separated_from_it() {
    for (column, levels) in [("batch", 2), ("hospital", 2), ("slide", 6), ("freezer", 4)] {
        let samples = with_column(24, column, |index| format!("n{}", index % levels));
        let findings = evaluated(samples, &Config { group: Some("none".into()), ..quick() });
        assert_eq!(
            (&only(&findings).factor, &only(&findings).recheck),
            (&Factor::Column(column.into()), &Recheck::Inseparable)
        );
    }
}

#[test]
fn dates_that_part_four_from_four_are_found_at_any_seed() {
    let samples = with_column(8, "date", |index| format!("{}-0{}-15", 2017 + 4 * (index % 2), 1 + index));
    for seed in 0..16 {
        let mut config = quick();
        config.transform.seed = seed;
        assert_eq!(only(&evaluated(samples.clone(), &config)).recheck, Recheck::Inseparable, "{seed}");
    }
}

#[test]
fn a_number_that_follows_the_outcome_is_found_under_any_name() {
    for column in ["age", "hours_on_ice"] {
        let findings = evaluated(
            with_column(40, column, |index| {
                (50.0 + 12.0 * (index % 2) as f64 + 8.0 * normal(index)).to_string()
            }),
            &quick(),
        );
        assert_eq!(
            (&only(&findings).factor, &only(&findings).recheck),
            (&Factor::NumericColumn(column.into()), &Recheck::Untested)
        );
    }
    let unrelated = evaluated(with_column(40, "age", |index| (50 + index / 2).to_string()), &quick());
    assert_eq!(unrelated.confounders, []);
}

#[test]
fn a_column_that_restates_the_outcome_is_no_confounder() {
    let recoded: [(&str, &dyn Fn(usize) -> String); 2] = [
        ("arm_code", &|index| (index % 2).to_string()),
        ("titre", &|index| format!("{}.5", 100 * (index % 2) + index)),
    ];
    for (column, value) in recoded {
        let findings = evaluated(with_column(24, column, value), &quick());
        assert_eq!(findings.confounders, []);
        assert!(findings.notes.contains(&Note::Restates { columns: vec![column.into()] }));
    }
}

#[test]
fn classes_acquired_in_different_years_fail_the_control_though_no_date_is_shared() {
    let date = |index: usize| {
        format!("{} {} {}", 1 + index, ["Mar", "Jun", "Dec"][index % 3], 2017 + 4 * (index % 2) + index / 12)
    };
    let findings = study(with_column(24, "acquired", date), &quick()).unwrap().evaluate().unwrap();
    assert_eq!((&only(&findings).factor, &only(&findings).recheck), (&Factor::Period, &Recheck::Inseparable));
    assert_eq!(
        findings.failed_controls().map(|(_, row)| &row.name).collect::<Vec<_>>(),
        ["acquisition_date"]
    );

    let interleaved = with_column(24, "acquired", |index| format!("2020-01-{:02}", 1 + index));
    let findings = study(interleaved, &quick()).unwrap().evaluate().unwrap();
    assert!(findings.row("acquisition_date").is_some() && findings.failed_controls().count() == 0);
}

#[test]
fn clipped_files_are_flagged_and_copies_named() {
    let mut samples = shifted(16);
    for index in [3, 5] {
        samples[index] = sample(index, 1, noise(60, 3, 7).mapv(|value| value.max(0.0)));
    }
    let findings = evaluated(samples, &quick());
    assert_eq!(findings.confounders[0].flagged, ["s3", "s5"]);
    assert!(findings.notes.contains(&Note::Copies(vec![["s3".into(), "s5".into()]])));
}

#[test]
fn very_many_batches_are_held_out_in_sets() {
    let findings = evaluated(with_column(104, "plate", |index| (index / 2).to_string()), &quick());
    assert!(matches!(&only(&findings).recheck, Recheck::Rows(rows) if rows[0].auc == Some(1.0)));
}
