//! Options in the words of each front end.

use std::error::Error;
use std::sync::LazyLock;

use serde::Serialize;
use serde_json::Value;

use super::values::{fields, is_given};
use super::{MediaOptions, Options};

/// The options whose keyword in Python is not their own name. scikit-learn has taken `transform`.
const KEYWORDS: [(&str, &str); 3] = [("transform", "preprocess"), ("gate", "gates"), ("batch", "batches")];
/// The options that are given once for each value.
const REPEATED: [&str; 3] = ["where", "gate", "batch"];
/// Options of single commands, which messages may name too.
const OF_COMMANDS: [&str; 5] = ["cohort", "export", "unfiltered", "below", "rotations"];

static NAMES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let groups = [fields(&Options::default()), fields(&MediaOptions::default())];
    groups.into_iter().flatten().map(|(name, _)| name).chain(OF_COMMANDS.map(String::from)).collect()
});

/// How a front end writes options.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    /// `--cell-type lineage`, with values quoted for a POSIX shell.
    Command,
    /// `cell_type="lineage"`.
    Python,
}

impl Spelling {
    /// Rewrites each option that a message has in backticks, by its name or as `name=value`.
    pub fn respell(self, text: &str) -> String {
        let (mut spelt, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once('`') {
            spelt += before;
            match after.split_once('`').and_then(|(inside, after)| Some((self.mention(inside)?, after))) {
                Some((option, after)) => {
                    spelt += &option;
                    rest = after;
                }
                None => {
                    spelt.push('`');
                    rest = after;
                }
            }
        }
        spelt + rest
    }

    /// An error's message, followed by any of its causes that it does not already give.
    pub fn error(self, error: &dyn Error) -> String {
        let mut message = error.to_string();
        for cause in std::iter::successors(error.source(), |&cause| cause.source()).map(ToString::to_string) {
            if !message.contains(&cause) {
                message = format!("{message}: {cause}");
            }
        }
        self.respell(&message)
    }

    /// The command line or call that applies `verb` with these options. Text among the inputs must be
    /// [`quoted`](Self::quoted).
    pub fn call(self, verb: &str, inputs: &[String], options: &impl Serialize) -> String {
        let arguments = [inputs, &self.each(options)].concat();
        match self {
            Self::Command => format!("mscat {verb} {}", arguments.join(" ")),
            Self::Python => format!("mscat.{verb}({})", arguments.join(", ")),
        }
    }

    /// Each option that was given, of [`Options`] or of one of its groups.
    pub fn each(self, options: &impl Serialize) -> Vec<String> {
        let given = fields(options).into_iter().filter(|(_, value)| is_given(value));
        given.map(|(name, value)| self.setting(&name, &value)).collect()
    }

    /// The option that one of this front end's words stands for.
    pub fn option_of(self, word: &str) -> String {
        match self {
            Self::Command => word.trim_start_matches("--").replace('-', "_"),
            Self::Python => {
                KEYWORDS.iter().find(|pair| pair.1 == word).map_or(word, |pair| pair.0).to_owned()
            }
        }
    }

    fn name(self, option: &str) -> String {
        match self {
            Self::Command => format!("--{}", option.replace('_', "-")),
            Self::Python => {
                KEYWORDS.iter().find(|pair| pair.0 == option).map_or(option, |pair| pair.1).to_owned()
            }
        }
    }

    /// What stood between two backticks, if it is an option.
    fn mention(self, inside: &str) -> Option<String> {
        let (option, value) =
            inside.split_once('=').map_or((inside, None), |(name, value)| (name, Some(value)));
        NAMES.iter().find(|name| *name == option)?;
        let spelt = match value {
            Some(text) => self.setting(option, &text.parse().map_or_else(|_| text.into(), Value::Number)),
            None if option == "square_root" => self.setting(option, &true.into()),
            None => self.name(option),
        };
        // A keyword is an ordinary word, which a sentence would swallow.
        Some(if self == Self::Python { format!("`{spelt}`") } else { spelt })
    }

    fn setting(self, option: &str, value: &Value) -> String {
        let name = self.name(option);
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let flag = |text: &str| {
            // After a space, a value with a leading hyphen would be read as another option.
            format!("{name}{}{}", if text.starts_with('-') { '=' } else { ' ' }, self.quoted(text))
        };
        match (self, value) {
            (Self::Python, _) if option == "square_root" => "wavelets=\"square-root\"".to_owned(),
            (Self::Python, Value::Bool(_)) => format!("{name}=True"),
            (Self::Python, _) => format!("{name}={value}"),
            (Self::Command, Value::Bool(_)) => name,
            (Self::Command, Value::Array(values)) if REPEATED.contains(&option) => {
                values.iter().map(|value| flag(&text(value))).collect::<Vec<_>>().join(" ")
            }
            (Self::Command, Value::Array(values)) => {
                flag(&values.iter().map(text).collect::<Vec<_>>().join(","))
            }
            (Self::Command, _) => flag(&text(value)),
        }
    }

    /// Text as one argument, whatever it holds.
    pub fn quoted(self, text: &str) -> String {
        let is_plain =
            !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "%+,-./:=@_".contains(c));
        match self {
            Self::Command if is_plain => text.to_owned(),
            Self::Command => format!("'{}'", text.replace('\'', r"'\''")),
            Self::Python => Value::from(text).to_string(),
        }
    }
}
