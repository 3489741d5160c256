//! The pieces that the page is made of. An argument named `html` is trusted, and every other is escaped.

use crate::markup::{Text, each};
use crate::{Figure, Table};

/// A table with more rows than this is folded away.
const MOST_ROWS: usize = 12;

pub fn section(id: &str, heading: &str, lead: &str, html: &str) -> String {
    format!("<section id={id}><h2>{}</h2><p class=lead>{}</p>{html}</section>", Text(heading), Text(lead))
}

pub fn paragraph(text: &str) -> String {
    format!("<p>{}</p>", Text(text))
}

/// A box, which draws the eye if it `is_serious`.
pub fn card(is_serious: bool, html: &str) -> String {
    format!("<div class='card{}'>{html}</div>", if is_serious { " doubt" } else { "" })
}

/// Text to copy.
pub fn code(text: &str) -> String {
    format!("<pre><code>{}</code></pre>", Text(text))
}

/// What shows only when its summary is clicked.
pub fn folded(summary: &str, html: &str) -> String {
    format!("<details><summary>{}</summary>{html}</details>", Text(summary))
}

/// Figures in a row that wraps.
pub fn gallery(figures: &[Figure]) -> String {
    format!("<div class=gallery>{}</div>", each(figures, Figure::inline))
}

/// A table whose first column heads its rows.
pub fn table(table: &Table) -> String {
    let header = each(&table.header, |name| format!("<th>{}</th>", Text(name)));
    let rows = each(&table.rows, |row| {
        let others = each(&row[1..], |value| format!("<td>{}</td>", Text(&value.to_string())));
        format!("<tr><th>{}</th>{others}</tr>", Text(&row[0].to_string()))
    });
    format!("<div class=scroll><table><thead><tr>{header}</tr></thead><tbody>{rows}</tbody></table></div>")
}

/// The same, folded away under a summary if it is long.
pub fn long_table(summary: &str, rows: &Table) -> String {
    match rows.rows.len() {
        0 => String::new(),
        1..=MOST_ROWS => table(rows),
        count => folded(&format!("{summary} ({count})"), &table(rows)),
    }
}
