use mscat_classify::{Design, KaplanMeier, Predictions, Target, concordance_index, judge};
use ndarray::Array2;

use crate::{FEW_DRAWS, assert_refused, compared, fitted, following, normals, predicted, ridges};

// Simulated, with ties among the times, between events and censorings, and among the risks.
const TIMES: [u8; 24] = [1, 12, 4, 15, 7, 3, 1, 1, 1, 11, 5, 6, 3, 3, 4, 5, 1, 6, 13, 1, 7, 14, 1, 3];
const EVENTS: [u8; 24] = [1, 0, 0, 1, 0, 1, 1, 0, 1, 0, 0, 1, 0, 1, 1, 1, 1, 1, 0, 1, 1, 1, 1, 1];
const RISKS: [u8; 24] = [6, 0, 1, 1, 1, 6, 6, 4, 0, 0, 2, 3, 4, 3, 2, 1, 5, 5, 0, 0, 3, 3, 7, 4];

fn design(times: &[f64], events: &[bool]) -> mscat_classify::Result<Design> {
    Design::of(Target::Survival { times: times.to_vec(), events: events.to_vec() }, 0..times.len())
}

/// The expected values are those of lifelines 0.30.3, and of SciPy for Spearman's correlation.
#[test]
fn figures_agree_with_lifelines() {
    let (times, events) = (TIMES.map(f64::from), EVENTS.map(|event| event == 1));
    let predictions = Predictions { values: RISKS.map(f64::from).to_vec(), ..Predictions::default() };
    let result = judge(&design(&times, &events).unwrap(), &predictions, 0, &FEW_DRAWS).unwrap();
    assert!((result.score.unwrap().value - 0.727_979_274_611_399).abs() < 1e-12);
    assert_eq!(concordance_index(&times, &events, &predictions.values), Ok(result.score.unwrap().value));
    let log_rank = result.survival.unwrap().log_rank.unwrap();
    assert!((log_rank.chi_square - 7.029_860_293_698_468).abs() < 1e-12);
    assert!((log_rank.p_value - 0.008_016_160_643_792_81).abs() < 1e-12);

    let curve = KaplanMeier::new(&times, &events).unwrap();
    let plateau = 0.345_536_816_125;
    let early = [0.75, 0.617_647_058_824, 0.570_135_746_606, 0.518_305_224_188, 0.403_126_285_479];
    let survival = [&early[..], &[plateau; 4], &[0.172_768_408_063, 0.0]].concat();
    assert!(curve.steps.iter().map(|step| step.at_risk).eq([24, 17, 13, 11, 9, 7, 5, 4, 3, 2, 1]));
    assert!(curve.steps.iter().zip(survival).all(|(step, share)| (step.survival - share).abs() < 1e-11));
    assert_eq!(curve.median(), Some(6.0));

    let numbers = Design::of(Target::Numbers(times.to_vec()), 0..24).unwrap();
    let spearman = judge(&numbers, &predictions, 0, &FEW_DRAWS).unwrap().score.unwrap().value;
    assert!((spearman + 0.490_406_672_603_596).abs() < 1e-12);
}

#[test]
fn a_learnt_risk_nearly_matches_the_true_one() {
    let cohort = |rows: usize, seed: u64| {
        let risks = normals(rows, seed);
        let waits =
            |seed| normals(2 * rows, seed).chunks(2).map(|z| z[0] * z[0] + z[1] * z[1]).collect::<Vec<_>>();
        let deaths: Vec<f64> =
            waits(seed + 1).iter().zip(&risks).map(|(wait, risk)| wait / risk.exp()).collect();
        let ends: Vec<f64> = waits(seed + 2).iter().map(|wait| 2.0 * wait).collect();
        let times: Vec<f64> = deaths.iter().zip(&ends).map(|(death, end)| death.min(*end)).collect();
        let events: Vec<bool> = deaths.iter().zip(&ends).map(|(death, end)| death <= end).collect();
        (design(&times, &events).unwrap(), ridges([following(&risks, 30, 15, seed)]), risks)
    };
    let (train, views, _) = cohort(120, 10);
    let result = compared(&train, &views, 99).headline;
    assert_eq!(result.p_value, Some(0.01));
    let groups = result.survival.unwrap();
    assert!(groups.high.median() < groups.low.median());
    assert_eq!(groups.log_rank.unwrap().p_value, 0.01);

    let (test, new_views, risks) = cohort(2000, 20);
    let c_index = |predictions| judge(&test, &predictions, 0, &FEW_DRAWS).unwrap().score.unwrap().value;
    let best = c_index(Predictions { values: risks, ..Predictions::default() });
    assert!(c_index(predicted(&fitted(&train, &views), &new_views)) > best - 0.03);
}

#[test]
fn a_single_event_gives_finite_figures() {
    let events: Vec<bool> = (0..12).map(|row| row == 3).collect();
    let design = design(&Vec::from_iter((0..12).map(f64::from)), &events).unwrap();
    for table in [following(&[0.0; 12], 5, 0, 0), Array2::ones((12, 2))] {
        let result = compared(&design, &ridges([table]), 39).headline;
        assert!(
            result.p_value.unwrap() > 0.05 && result.predictions.values.iter().all(|risk| risk.is_finite())
        );
    }
}

#[test]
fn unusable_times_name_the_row_and_the_cause() {
    assert_refused(design(&[1.0, -2.0], &[true, true]), "row 1 cannot be used: its time is -2.0");
    assert_refused(design(&[f64::NAN, 2.0], &[true, true]), "row 0 cannot be used: its time is NaN");
    assert_refused(design(&[1.0, 2.0], &[false, false]), "at least one event");
    assert_refused(design(&[2.0, 2.0], &[true, true]), "every outcome is 2");
    assert_refused(design(&[1.0, 2.0], &[true]), "expected 2 events");
    assert_refused(concordance_index(&[1.0, 2.0], &[false, true], &[0.0, 1.0]), "no row outlasts an event");
}
