//! Telling the user, early and once for each stage, that work will take minutes.

use std::time::Instant;

use mscat::progress::{Progress, Stage};

/// Work that is over in fewer seconds than this needs no word.
pub const LONG: f64 = 90.0;
/// The pace is judged after this many seconds.
const TRIAL: f64 = 4.0;

/// Judges the length of each stage from its first seconds.
#[derive(Default)]
pub struct Pace {
    /// The stage that is running, with its total and the time when it began.
    running: Option<(Stage, usize, Instant)>,
    /// The stages that the user has been told of.
    told: Vec<Stage>,
}

impl Pace {
    /// The seconds that are left of a stage, the first time that they are known to be many.
    pub fn hear(&mut self, now: Progress, time: Instant) -> Option<f64> {
        self.running.take_if(|&mut (stage, total, _)| (stage, total) != (now.stage, now.total));
        let elapsed = (time - self.running.get_or_insert((now.stage, now.total, time)).2).as_secs_f64();
        if now.done >= now.total {
            self.running = None;
        }
        let left = elapsed * now.total.saturating_sub(now.done) as f64 / now.done as f64;
        let is_news = elapsed >= TRIAL && now.done > 0 && left >= LONG && !self.told.contains(&now.stage);
        is_news.then(|| self.told.push(now.stage)).map(|()| left)
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn only_a_long_stage_is_foretold_and_only_once() {
        let (mut pace, start) = (Pace::default(), Instant::now());
        let mut hear = |stage, done, seconds| {
            pace.hear(Progress { stage, done, total: 100 }, start + Duration::from_secs(seconds))
        };
        let short = [(0, 0), (50, 20), (100, 40)].map(|(done, seconds)| hear(Stage::Reading, done, seconds));
        assert_eq!(short, [None; 3]);
        let long = [(0, 40), (1, 42), (2, 45), (4, 50)]
            .map(|(done, seconds)| hear(Stage::Scattering, done, seconds));
        assert_eq!(long, [None, None, Some(245.0), None]);
    }
}
