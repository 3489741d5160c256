//! Which markers are still raw, and the transform that suits them.

use std::collections::BTreeMap;

use mscat_formats::{Format, Slot};

use super::Inspector;
use super::plan::Plan;
use super::profile::Profile;
use super::survey::Survey;
use super::units::{self, rounded};
use crate::error::{Error, Result, listed};
use crate::names::Instrument;
use crate::notes::Note;
use crate::panel::{Panel, Scale, TRANSFORMED_PEAK};
use crate::values::{median, quantile};

/// The customary cofactors: for ion counts, and for fluorescence on a scale that ends at 2¹⁸.
const MASS_COFACTOR: f64 = 5.0;
const FLUORESCENCE_COFACTOR: f64 = 150.0;
const FLUORESCENCE_SCALE: f64 = 262_144.0;
/// A marker gets a cofactor of its own if the data put that this many times off the others'.
const OWN_COFACTOR: f64 = 8.0;
/// A table's large values are raw if they have this dynamic range. Past the second, any values are.
const RAW_RANGE: f64 = 50.0;
const PLAINLY_RAW_RANGE: f64 = 200.0;
/// A file is unlike the raw ones if most of its peaks are this many times lower, which sampling cannot explain. A table
/// may hold any skewed quantity, and so needs more. In fluorescence, one peak that is lower still is enough.
const SHRUNK_IN_FCS: f64 = 5.0;
const SHRUNK_IN_TABLES: f64 = 20.0;
const SHRUNK_ALONE: f64 = 50.0;
/// So few cells may miss a skewed marker's peak by far, and are held against its bright cells instead.
const FEW_CELLS: usize = 100;
/// No logarithm of an expression level reaches this.
const LOGGED_PEAK: f64 = 50.0;

/// The surveys, and which of them have a say.
pub(super) struct Evidence<'a> {
    pub inspector: &'a Inspector<'a>,
    pub plan: &'a Plan,
    pub surveys: &'a [Survey],
    pub judged: &'a [usize],
}

impl Evidence<'_> {
    pub fn each(&self) -> impl Iterator<Item = &Survey> {
        self.judged.iter().map(|&sample| &self.surveys[sample])
    }

    pub fn all(&self, holds: impl Fn(&Survey) -> bool) -> bool {
        self.each().all(holds)
    }

    pub fn names_where(&self, holds: impl Fn(&Survey) -> bool) -> Vec<String> {
        self.inspector.names(self.judged.iter().copied().filter(|&sample| holds(&self.surveys[sample])))
    }

    /// Sets the panel's scale and units.
    pub fn settle_scale(&self, panel: &mut Panel, notes: &mut Vec<Note>) -> Result<()> {
        let (purpose, layout) = (self.inspector.purpose, &self.plan.layout);
        let is_positive = self.all(|survey| survey.stats.negative_share == 0.0);
        if purpose.wants_log_l1 && !purpose.are_signals {
            if self.all(|survey| !survey.has_free_rows) {
                notes.push(Note::RowsSumToOne);
                return Ok(());
            } else if is_positive {
                panel.scale = Scale::LogL1;
                return Ok(());
            }
            notes.push(Note::NegativeValues);
        }
        // An embedding's axes, and two or three unnamed columns, are a geometry whose proportions mean something.
        let is_geometry = matches!(panel.matrix, Slot::Obsm(_)) || (!layout.has_names && layout.width <= 3);
        if !self.is_fcs() && (purpose.are_signals || is_geometry) {
            return Ok(());
        } else if panel.components > 0 {
            return self.settle_for_components(panel, is_positive, notes);
        }

        let of_marker = |marker: usize| {
            Profile::usual(&self.each().map(|survey| survey.profiles[marker]).collect::<Vec<_>>())
        };
        let profiles: Vec<Profile> = (0..panel.markers.len()).map(of_marker).collect();
        self.check_files_agree()?;
        let is_raw = if self.is_fcs() { self.raw_channels() } else { self.raw_columns(&profiles) };
        if is_raw.contains(&true) {
            panel.scale = self.arcsinh(panel, &profiles, &is_raw);
            // Only a marker that is far from small in every sample is suspect where it is small.
            let looks_raw = |marker: usize| {
                self.all(|survey| survey.profiles[marker].peak > SHRUNK_IN_FCS * TRANSFORMED_PEAK)
            };
            panel.expected.raw =
                self.stained().filter(|&marker| is_raw[marker] && looks_raw(marker)).collect();
            let is_done =
                |marker: usize| !is_raw[marker] && profiles[marker].peak <= TRANSFORMED_PEAK && self.is_fcs();
            notes.extend(panel.names_where(is_done).map(|markers| Note::AlreadyTransformed { markers }));
        } else if self.is_fcs() {
            notes.push(Note::AlreadyTransformed { markers: Vec::new() });
        }
        let sizes =
            profiles.iter().zip(&is_raw).map(|(own, &is_raw)| (!is_raw).then_some([own.spread, own.peak]));
        units::settle(panel, &sizes.collect::<Vec<_>>(), notes);
        Ok(())
    }

    /// For genes, and for any other columns that are read as sparse rows.
    fn settle_for_components(
        &self,
        panel: &mut Panel,
        is_positive: bool,
        notes: &mut Vec<Note>,
    ) -> Result<()> {
        let peak = median(self.each().map(|survey| survey.stats.peak)).unwrap_or(0.0);
        if is_positive && self.all(|survey| !survey.stats.has_fractions) {
            panel.scale = Scale::LogDepth;
        } else if self.is_fcs() || self.plan.layout.is_cytometers {
            let is_mass = self.instrument(self.stained()) == Some(Instrument::Mass);
            let cofactor = if is_mass { MASS_COFACTOR } else { FLUORESCENCE_COFACTOR };
            panel.scale = if peak > TRANSFORMED_PEAK { Scale::arcsinh(cofactor) } else { Scale::None };
        } else {
            if let Some(sizes) =
                units::of_measurements(self.each().map(|survey| &survey.stats.raw_pool), panel.markers.len())
            {
                units::settle(panel, &sizes, notes);
            }
            if panel.units.is_empty() && is_positive && peak > LOGGED_PEAK && self.plan.layout.has_genes {
                panel.scale = Scale::LogDepth;
            }
        }
        Ok(())
    }

    fn is_fcs(&self) -> bool {
        !self.all(|survey| survey.stats.format != Some(Format::Fcs))
    }

    fn instrument_of(&self, marker: usize) -> Option<Instrument> {
        self.plan.layout.instrument(self.plan.choice.markers[marker])
    }

    /// The instrument that the names of some markers show.
    fn instrument(&self, markers: impl Iterator<Item = usize>) -> Option<Instrument> {
        let found: Vec<Instrument> = markers.filter_map(|marker| self.instrument_of(marker)).collect();
        found
            .contains(&Instrument::Mass)
            .then_some(Instrument::Mass)
            .or(found.first().map(|_| Instrument::Fluorescence))
    }

    /// The markers other than light scatter.
    fn stained(&self) -> impl Iterator<Item = usize> {
        (0..self.plan.choice.markers.len())
            .filter(|&marker| self.instrument_of(marker) != Some(Instrument::Scatter))
    }

    /// Refuses a cohort in which some files hold raw what others hold transformed.
    fn check_files_agree(&self) -> Result<()> {
        let is_raw = |survey: &Survey, marker: usize| {
            let own = survey.profiles[marker];
            own.peak > TRANSFORMED_PEAK && (self.is_fcs() || own.dynamic_range > RAW_RANGE)
        };
        let stained = self.stained().count();
        // One wild value does not make a table raw.
        let is_raw_file = |survey: &&Survey| {
            self.is_fcs() || 2 * self.stained().filter(|&at| is_raw(survey, at)).count() >= stained
        };
        let raw_files: Vec<&Survey> = self.each().filter(is_raw_file).collect();
        let raw_profile = |marker: usize| {
            let raw = raw_files.iter().filter(|survey| is_raw(survey, marker));
            let profiles: Vec<Profile> = raw.map(|survey| survey.profiles[marker]).collect();
            (!profiles.is_empty()).then(|| (marker, Profile::usual(&profiles)))
        };
        let raw_markers: Vec<(usize, Profile)> = self.stained().filter_map(raw_profile).collect();
        let is_odd = |survey: &Survey| {
            let shrunk = |times: f64| {
                raw_markers.iter().filter(move |&&(at, raw)| {
                    let peak = survey.profiles[at].peak;
                    let is_telling = survey.stats.cells >= FEW_CELLS || 2.0 * peak < raw.bright;
                    survey.stats.states[at].is_transformed && times * peak < raw.peak && is_telling
                })
            };
            // A metal may be dim in one sample and bright in the next, but fluorescence always has its background.
            let is_optical = |&(marker, _): &(usize, Profile)| {
                self.is_fcs() && self.instrument_of(marker) != Some(Instrument::Mass)
            };
            let times = if self.is_fcs() { SHRUNK_IN_FCS } else { SHRUNK_IN_TABLES };
            2 * shrunk(times).count() > raw_markers.len() || shrunk(SHRUNK_ALONE).any(is_optical)
        };
        let odd = self.names_where(is_odd);
        let question = format!("some values look raw, but those of {} look transformed", listed(&odd));
        let advice = "`transform`, such as `transform=arcsinh:5`, or leave those samples out with `where`";
        if odd.is_empty() { Ok(()) } else { Err(Error::Ambiguous { question, option: "transform", advice }) }
    }

    /// An instrument's channel is raw, unless it looks transformed in most files and is small in all.
    fn raw_channels(&self) -> Vec<bool> {
        let markers = 0..self.plan.choice.markers.len();
        let is_small = |marker: usize| self.all(|survey| survey.profiles[marker].peak <= TRANSFORMED_PEAK);
        let is_transformed = |marker: usize| {
            is_small(marker)
                && 2 * self.each().filter(|survey| survey.stats.states[marker].is_transformed).count()
                    > self.judged.len()
        };
        let are_all = markers.clone().all(is_small) && markers.clone().any(is_transformed);
        markers.map(|marker| !are_all && !is_transformed(marker)).collect()
    }

    /// A table has no instrument's scale, so its columns are judged by their dynamic range, which no unit changes.
    fn raw_columns(&self, profiles: &[Profile]) -> Vec<bool> {
        let usual = |figure: fn(&Profile) -> f64| {
            median(self.stained().map(|marker| figure(&profiles[marker]))).unwrap_or(0.0)
        };
        let is_large = usual(|own| own.peak) > TRANSFORMED_PEAK;
        let are_most = usual(|own| own.dynamic_range) > if is_large { RAW_RANGE } else { PLAINLY_RAW_RANGE };
        let is_raw = |own: &Profile| match are_most {
            true => !is_large || own.peak > TRANSFORMED_PEAK || own.dynamic_range > RAW_RANGE,
            false => own.peak > TRANSFORMED_PEAK && own.dynamic_range > PLAINLY_RAW_RANGE,
        };
        // Among raw ion counts, a small column is a dim one.
        let is_dim = |marker: usize| {
            are_most
                && self.instrument_of(marker) == Some(Instrument::Mass)
                && profiles[marker].cofactor > 1.0
        };
        (0..profiles.len()).map(|marker| is_raw(&profiles[marker]) || is_dim(marker)).collect()
    }

    /// The instrument's customary cofactor if the data bear it out, and otherwise the data's own.
    fn arcsinh(&self, panel: &Panel, profiles: &[Profile], is_raw: &[bool]) -> Scale {
        let raw = || (0..is_raw.len()).filter(|&marker| is_raw[marker]);
        let stained = || self.stained().filter(|&marker| is_raw[marker]);
        let estimate =
            quantile(stained().map(|marker| profiles[marker].cofactor).filter(|x| x.is_finite()), 0.49);
        let full_scale = median(stained().filter_map(|at| profiles[at].full_scale))
            .or_else(|| median(raw().filter_map(|at| profiles[at].full_scale)));
        let by_scale = full_scale.map(|top| rounded(FLUORESCENCE_COFACTOR * top / FLUORESCENCE_SCALE, 3));
        let instrument = self.instrument(raw());
        let customary = match instrument {
            Some(Instrument::Mass) => vec![MASS_COFACTOR],
            Some(_) => by_scale.into_iter().chain([FLUORESCENCE_COFACTOR]).collect(),
            None if self.is_fcs() => {
                by_scale.into_iter().chain([FLUORESCENCE_COFACTOR, MASS_COFACTOR]).collect()
            }
            None => Vec::new(),
        };
        // Ion counts have one scale on every instrument. A cofactor that is too small splits the background in two.
        let is_mass = instrument == Some(Instrument::Mass);
        let suits = |cofactor: &f64| match estimate {
            Some(own) if !is_mass => (own / 2.0..=own * 4.0).contains(cofactor),
            Some(own) if !self.is_fcs() => (own / 20.0..=own * 20.0).contains(cofactor),
            _ => true,
        };
        let cofactor =
            customary.into_iter().find(suits).or(estimate.map(|own| rounded(own, 2))).unwrap_or(1.0);

        let exception = |marker: usize| {
            let Profile { cofactor: own, has_noise, .. } = profiles[marker];
            // A marker that every cell has shows no background, and so cannot show that the cofactor is too small.
            let is_stained = self.instrument_of(marker) != Some(Instrument::Scatter);
            let most = cofactor * if has_noise { OWN_COFACTOR } else { OWN_COFACTOR.powi(3) };
            let least = cofactor / if is_mass { OWN_COFACTOR.powi(2) } else { OWN_COFACTOR };
            let differs = !(is_mass && self.is_fcs()) && (own < least || (is_stained && own > most));
            let own = if is_raw[marker] { Some(differs.then(|| rounded(own, 2))?) } else { None };
            Some((panel.markers[marker].name.clone(), own))
        };
        Scale::Arcsinh {
            cofactor,
            except: (0..is_raw.len()).filter_map(exception).collect::<BTreeMap<_, _>>(),
        }
    }
}
