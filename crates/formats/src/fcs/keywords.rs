//! The TEXT segment: keywords and their values between delimiters.

use std::collections::BTreeMap;
use std::str::FromStr;
use std::sync::OnceLock;

use crate::error::{Cause, excerpt, malformed};

/// Trimmed values under upper-case keywords. Empty values are left out, and of two the first counts.
#[derive(Debug, Clone, Default)]
pub(super) struct Keywords {
    pairs: Vec<(String, String)>,
    /// Made on request, since sorting the keywords takes longer than reading a small file's events.
    sorted: OnceLock<BTreeMap<String, String>>,
}

/// The keywords `$PnX` of one channel.
pub(super) struct ChannelKeywords<'a> {
    pub number: usize,
    /// Each `X` and its value.
    pairs: Vec<(&'a str, &'a str)>,
}

impl Keywords {
    pub fn add(&mut self, segment: &[u8]) {
        let Some((&delimiter, mut rest)) = segment.split_first() else { return };
        while !rest.is_empty() {
            let (key, before) = take_word(&mut rest, delimiter);
            // A doubled delimiter is an escaped one, but straight after a keyword instruments mean an empty value.
            if before % 2 == 0 {
                continue;
            }
            let mut value = vec![delimiter; before / 2];
            loop {
                let (word, after) = take_word(&mut rest, delimiter);
                value.extend_from_slice(word);
                value.extend(std::iter::repeat_n(delimiter, after / 2));
                if after % 2 == 1 || rest.is_empty() {
                    break;
                }
            }
            let (mut key, value) = (text(key.to_vec()), text(value));
            key.make_ascii_uppercase();
            if !value.is_empty() {
                self.pairs.push((key, value));
            }
        }
    }

    pub fn sorted(&self) -> &BTreeMap<String, String> {
        let pairs = self.pairs.iter().rev().map(|(key, value)| (key.to_uppercase(), value.clone()));
        self.sorted.get_or_init(|| pairs.collect())
    }

    /// The keywords of channels 1 to `count`.
    pub fn of_channels(&self, count: usize) -> Vec<ChannelKeywords<'_>> {
        // Each channel needs a keyword, so a false count is found out without reaching it.
        let numbers = 1..=count.min(self.pairs.len() + 1);
        let mut channels: Vec<_> =
            numbers.map(|number| ChannelKeywords { number, pairs: Vec::with_capacity(8) }).collect();
        for (key, value) in &self.pairs {
            let Some(rest) = key.strip_prefix("$P") else { continue };
            let (number, suffix) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
            let index = number.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
            if let Some(channel) = index.and_then(|index| channels.get_mut(index)) {
                channel.pairs.push((suffix, value));
            }
        }
        channels
    }
}

/// Somewhere to look keywords up.
pub(super) trait Lookup {
    fn get(&self, key: &str) -> Option<&str>;

    /// The keyword as the file spells it.
    fn spell(&self, key: &str) -> String;

    fn optional<T: FromStr>(&self, key: &str) -> Result<Option<T>, Cause> {
        self.get(key).map(|value| value.parse().map_err(|_| self.invalid(key))).transpose()
    }

    fn required<T: FromStr>(&self, key: &str) -> Result<T, Cause> {
        let missing = || malformed(format!("the FCS keyword {} is missing", self.spell(key)));
        self.optional(key)?.ok_or_else(missing)
    }

    fn positive(&self, key: &str) -> Option<f64> {
        self.get(key)?.parse().ok().filter(|&number: &f64| number > 0.0 && number.is_finite())
    }

    fn invalid(&self, key: &str) -> Cause {
        let value = excerpt(self.get(key).unwrap_or(""));
        malformed(format!("the FCS keyword {} has the invalid value {value:?}", self.spell(key)))
    }
}

impl Lookup for Keywords {
    fn get(&self, key: &str) -> Option<&str> {
        self.pairs.iter().find(|(known, _)| known == key).map(|(_, value)| value.as_str())
    }

    fn spell(&self, key: &str) -> String {
        key.to_owned()
    }
}

impl Lookup for ChannelKeywords<'_> {
    fn get(&self, suffix: &str) -> Option<&str> {
        self.pairs.iter().find(|(known, _)| *known == suffix).map(|&(_, value)| value)
    }

    fn spell(&self, suffix: &str) -> String {
        format!("$P{}{suffix}", self.number)
    }
}

/// The next word, and the number of delimiters after it.
fn take_word<'a>(rest: &mut &'a [u8], delimiter: u8) -> (&'a [u8], usize) {
    let (word, after) = rest.split_at(rest.iter().position(|&byte| byte == delimiter).unwrap_or(rest.len()));
    let delimiters = after.iter().take_while(|&&byte| byte == delimiter).count();
    *rest = &after[delimiters..];
    (word, delimiters)
}

/// FCS 3.1 prescribes UTF-8; older instruments write single bytes, which are taken as Latin-1.
fn text(bytes: Vec<u8>) -> String {
    let text = String::from_utf8(bytes)
        .unwrap_or_else(|error| error.into_bytes().into_iter().map(char::from).collect());
    let trimmed = text.trim_matches(|c: char| c.is_whitespace() || c == '\0');
    if trimmed.len() == text.len() { text } else { trimmed.to_owned() }
}
