//! Charts as SVG. One drawing serves a page and a file of its own, so it carries its title, key and styles.

mod axis;
pub mod colour;
mod grid;
mod key;
mod plot;

pub use axis::{Axis, extent};
pub use grid::grid;
pub use key::Swatch;
pub use plot::{Plot, Stroke};

use self::colour::{INK, SIMULATED, SOFT};
use crate::Table;
use crate::markup::Text;

/// The size of most lettering, in the units of a drawing, which are about pixels.
const FONT: f64 = 11.0;
const TITLE_FONT: f64 = 13.0;
const LINE: f64 = 15.0;
/// The room above a drawing for its title and subtitle.
const HEAD: f64 = 40.0;

/// A chart with the numbers that it shows.
#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    /// A name that is safe for a file, such as `population-1-frequency`.
    pub name: String,
    /// What is drawn.
    pub numbers: Table,
    title: String,
    drawing: Drawing,
}

/// SVG elements, and the size of the area that they fill.
#[derive(Clone, Debug, PartialEq)]
pub struct Drawing {
    width: f64,
    height: f64,
    elements: String,
}

impl Drawing {
    /// The figure of this drawing.
    pub fn figure(mut self, name: &str, [title, subtitle]: [&str; 2], numbers: Table) -> Figure {
        let bold = format!("font-size='{TITLE_FONT}' font-weight='bold'");
        // Bold letters are about a tenth wider.
        self.elements += &label([2.0, 15.0], &bold, title, self.width * FONT / TITLE_FONT / 1.1);
        self.elements += &label([2.0, 30.0], &format!("fill='{SOFT}'"), subtitle, self.width);
        Figure { name: name.into(), numbers, title: format!("{title}. {subtitle}"), drawing: self }
    }
}

impl Figure {
    /// The figure as an SVG file.
    pub fn svg(&self) -> String {
        self.element(" xmlns='http://www.w3.org/2000/svg'") + "\n"
    }

    /// The figure as a part of an HTML page.
    pub(crate) fn inline(&self) -> String {
        self.element("")
    }

    /// The figure and its numbers, each marked as simulated, since either may travel alone.
    pub(crate) fn simulated(mut self) -> Self {
        let Drawing { width, height, elements } = &mut self.drawing;
        *elements += &label([2.0, *height + 8.0], &format!("fill='{SIMULATED}'"), "Simulated data", *width);
        *height += LINE;
        self.numbers = self.numbers.simulated();
        self
    }

    fn element(&self, namespace: &str) -> String {
        let Drawing { width, height, elements } = &self.drawing;
        format!(
            "<svg{namespace} width='{width:.0}' height='{height:.0}' viewBox='0 0 {width:.0} {height:.0}' role='img' \
             aria-label='{}' font-family='Helvetica, Arial, sans-serif' font-size='{FONT}' fill='{INK}'>\
             <rect width='100%' height='100%' fill='#fff'/>{elements}</svg>",
            Text(&self.title),
        )
    }
}

/// About how wide a text is set. The font is the reader's and cannot be measured, so this allows for a wide one.
fn width_of(text: &str) -> f64 {
    let share = |character: char| match character {
        ' ' | '.' | ',' | ':' | ';' | '\'' | '"' | '(' | ')' | '-' | 'f' | 'i' | 'j' | 'l' | 'r' | 't'
        | 'I' => 0.35,
        'm' | 'w' | '%' | 'M' | 'W' | '+' | '=' | '<' | '>' => 0.9,
        'A'..='Z' => 0.7,
        '\u{2e80}'.. => 1.0,
        _ => 0.63,
    };
    FONT * text.chars().map(share).sum::<f64>()
}

/// Text at a point. What is wider than its `room` is cut short, and shows whole under the pointer.
fn label([x, y]: [f64; 2], attributes: &str, text: &str, room: f64) -> String {
    let mut content = Text(text).to_string();
    if width_of(text) > room {
        let ends = text.char_indices().map(|(end, _)| end);
        let end = ends.take_while(|&end| width_of(&text[..end]) + FONT <= room).last().unwrap_or(0);
        content = format!("{}…<title>{content}</title>", Text(&text[..end]));
    }
    format!("<text x='{x:.1}' y='{y:.1}' {attributes}>{content}</text>")
}

/// The attributes that turn a label about its point, anticlockwise.
fn turned([x, y]: [f64; 2], degrees: f64, anchor: &str) -> String {
    format!("transform='rotate({} {x:.1} {y:.1})' text-anchor='{anchor}'", -degrees)
}
