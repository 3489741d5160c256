//! A checksum of what a JSON document says, whatever its spacing, order of keys or spelling of numbers.
//!
//! It needs no knowledge of a model's fields, so it serves every version of the format. Saved models rest on it: it
//! must never change.

use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

pub fn checksum(document: &Value) -> String {
    let mut bytes = Vec::new();
    feed(&mut bytes, document);
    format!("{:016x}", xxh3_64(&bytes))
}

fn feed(bytes: &mut Vec<u8>, value: &Value) {
    let mut tagged = |tag: u8, word: u64| {
        bytes.push(tag);
        bytes.extend(word.to_le_bytes());
    };
    match value {
        Value::Null => tagged(b'0', 0),
        Value::Bool(truth) => tagged(b'b', (*truth).into()),
        Value::Number(number) => tagged(b'n', number.as_f64().map_or(0, |number| (number + 0.0).to_bits())),
        Value::String(text) => {
            tagged(b's', text.len() as u64);
            bytes.extend(text.as_bytes());
        }
        Value::Array(items) => {
            tagged(b'a', items.len() as u64);
            items.iter().for_each(|item| feed(bytes, item));
        }
        Value::Object(fields) => {
            tagged(b'o', fields.len() as u64);
            for (key, field) in fields.iter().collect::<std::collections::BTreeMap<_, _>>() {
                feed(bytes, &key.as_str().into());
                feed(bytes, field);
            }
        }
    }
}
