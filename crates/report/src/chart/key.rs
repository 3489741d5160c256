//! The key beneath a drawing.

use super::colour::SOFT;
use super::{Drawing, LINE, Stroke, label, width_of};
use crate::markup::each;

/// A key lists this many entries at most.
const MOST_ENTRIES: usize = 16;
const GAP: f64 = 12.0;
/// The width of one step of a colour scale.
const STEP: f64 = 11.0;

/// What an entry of a key looks like.
#[derive(Clone)]
pub enum Swatch {
    Dot(&'static str),
    Ring(&'static str),
    Line(Stroke),
    /// A scale of colours, after the name of its low end. The entry's own text names the high end.
    Scale(String, &'static [&'static str]),
    /// Text alone.
    None,
}

impl Swatch {
    fn width(&self) -> f64 {
        match self {
            Self::Dot(_) | Self::Ring(_) => 13.0,
            Self::Line(_) => 20.0,
            Self::Scale(low, colours) => width_of(low) + STEP * colours.len() as f64 + 10.0,
            Self::None => 0.0,
        }
    }

    /// The swatch, where text would start at this point.
    fn elements(&self, [x, baseline]: [f64; 2]) -> String {
        let (centre, y) = (x + 4.5, baseline - 4.0);
        match self {
            Self::Dot(colour) => format!("<circle cx='{centre:.1}' cy='{y:.1}' r='4' fill='{colour}'/>"),
            Self::Ring(colour) => {
                format!(
                    "<circle cx='{centre:.1}' cy='{y:.1}' r='3.3' fill='#fff' stroke='{colour}' stroke-width='1.5'/>"
                )
            }
            Self::Line(stroke) => format!("<path d='M{x:.1} {y:.1}h16' {stroke}/>"),
            Self::Scale(low, colours) => {
                let steps = each(colours.iter().enumerate(), |(step, colour)| {
                    let left = x + width_of(low) + 5.0 + STEP * step as f64;
                    format!("<path d='M{left:.1} {y:.1}h{STEP}' stroke='{colour}' stroke-width='9'/>")
                });
                label([x, baseline], &format!("fill='{SOFT}'"), low, f64::MAX) + &steps
            }
            Self::None => String::new(),
        }
    }
}

impl Drawing {
    /// The drawing with these entries beneath it, which wrap as words do.
    pub(super) fn with_key(mut self, mut entries: Vec<(Swatch, String)>) -> Self {
        if entries.len() > MOST_ENTRIES {
            let others = entries.split_off(MOST_ENTRIES - 1).len();
            entries.push((Swatch::None, format!("and {others} more")));
        }
        let mut x = f64::INFINITY;
        for (swatch, text) in entries {
            let width = swatch.width() + width_of(&text);
            if x + width > self.width {
                x = 2.0;
                self.height += LINE;
            }
            let (start, baseline) = (x + swatch.width(), self.height - 5.0);
            self.elements += &swatch.elements([x, baseline]);
            self.elements += &label([start, baseline], &format!("fill='{SOFT}'"), &text, self.width - start);
            x += width + GAP;
        }
        self
    }
}
