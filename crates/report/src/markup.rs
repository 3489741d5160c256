//! What HTML and SVG have in common.

use std::fmt::{self, Write};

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
            // XML allows none of these, even escaped.
            '\0'..='\x1f' | '\u{fffe}' | '\u{ffff}' => f.write_char(' '),
            other => f.write_char(other),
        })
    }
}

/// The markup of each item, joined.
pub fn each<T>(items: impl IntoIterator<Item = T>, markup: impl FnMut(T) -> String) -> String {
    items.into_iter().map(markup).collect()
}
