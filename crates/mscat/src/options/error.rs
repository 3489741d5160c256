use crate::TransformError;
use crate::cells::{Condition, listed};

/// The result of resolving options.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why options could not be resolved. Messages write options in backticks, for a [`Spelling`](super::Spelling).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    #[error("`{option}` does not apply to {subject}")]
    Inapplicable { option: String, subject: String },
    #[error("give either `{option}` or `{other}`, not both")]
    Conflict { option: &'static str, other: &'static str },
    #[error("`{option}`: {cause}")]
    Value {
        option: &'static str,
        #[source]
        cause: Box<dyn std::error::Error + Send + Sync>,
    },
    #[error(
        "{cause}; the model was trained with {}, which `unfiltered` turns off",
        listed(conditions.iter().map(|condition| format!("`where={condition}`")))
    )]
    Inherited {
        conditions: Vec<Condition>,
        #[source]
        cause: Box<Error>,
    },
    #[error(transparent)]
    Transform(#[from] TransformError),
    #[error(transparent)]
    Cohort(#[from] crate::cohort::Error),
}

impl Error {
    /// The option at fault, named as its field is.
    pub fn option(&self) -> Option<&str> {
        match self {
            Self::Inapplicable { option, .. } => Some(option),
            Self::Conflict { option, .. } | Self::Value { option, .. } => Some(option),
            Self::Inherited { .. } => Some("unfiltered"),
            Self::Transform(_) => None,
            Self::Cohort(cause) => cause.option(),
        }
    }

    pub(super) fn value(
        option: &'static str,
        cause: impl Into<Box<dyn std::error::Error + Send + Sync>>,
    ) -> Self {
        Self::Value { option, cause: cause.into() }
    }

    /// Fails on the first of these options, if there is any.
    pub(super) fn refuse(options: Vec<String>, subject: &str) -> Result<()> {
        let refusal = |option| Err(Self::Inapplicable { option, subject: subject.to_owned() });
        options.into_iter().next().map_or(Ok(()), refusal)
    }
}
