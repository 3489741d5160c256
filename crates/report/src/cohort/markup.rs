//! The few pieces that the page is made of.

use std::fmt::{self, Write};

/// Okabe and Ito's colours, which stay apart under colour blindness, and then some more.
#[rustfmt::skip]
const COLOURS: [&str; 12] = [
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6b5b95", "#555555", "#882255", "#999933",
    "#14213d", "#8c510a",
];

/// Shows as the text that it is, in an element or an attribute.
pub struct Text<'a>(pub &'a str);

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|character| match character {
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '"' => f.write_str("&quot;"),
            '\'' => f.write_str("&#39;"),
            other => f.write_char(other),
        })
    }
}

pub fn colour(index: usize) -> &'static str {
    COLOURS[index % COLOURS.len()]
}

/// The markup of each item, joined.
pub fn each<T>(items: impl IntoIterator<Item = T>, markup: impl FnMut(T) -> String) -> String {
    items.into_iter().map(markup).collect()
}

pub fn section(id: &str, heading: &str, lead: &str, body: &str) -> String {
    format!("<section id={id}><h2>{heading}</h2><p class=lead>{lead}</p>{body}</section>")
}

pub fn table(class: &str, header: impl IntoIterator<Item: AsRef<str>>, rows: &str) -> String {
    let header = each(header, |name| format!("<th>{}</th>", Text(name.as_ref())));
    format!(
        "<div class=scroll><table class='{class}'><thead><tr>{header}</tr></thead><tbody>{rows}</tbody></table></div>"
    )
}

/// A name beside its colour.
pub fn key(colour: &str, name: &str) -> String {
    format!("<span class=key><i style='background:{colour}'></i>{}</span>", Text(name))
}

pub fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

/// A table's cell, shaded from white at 0 to deep blue at 1.
pub fn shaded(depth: f64, tip: &str, text: &str) -> String {
    let ink = if depth > 0.6 { "#fff" } else { "inherit" };
    format!("<td style='background:rgba(0,84,147,{depth:.3});color:{ink}' title='{}'>{text}</td>", Text(tip))
}
