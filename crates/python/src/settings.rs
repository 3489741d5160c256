//! Keywords and the library's own values, from and to JSON.

use mscat::options::Spelling;
use mscat::scatter::Wavelets;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::failure::Result;

/// A serde value that is text in Python.
pub struct Json<T>(pub T);

impl<T: DeserializeOwned> FromPyObject<'_, '_> for Json<T> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let text: &str = object.extract()?;
        let parsed = serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text));
        parsed.map(Self).map_err(|error| {
            // The path names the setting; a place in text that the user never saw would not help.
            let message = error.to_string();
            PyValueError::new_err(
                message.rsplit_once(" at line ").map_or(&*message, |parts| parts.0).to_owned(),
            )
        })
    }
}

impl<'py, T: Serialize> IntoPyObject<'py> for Json<T> {
    type Target = pyo3::types::PyString;
    type Output = Bound<'py, Self::Target>;
    type Error = crate::failure::Failure;

    fn into_pyobject(self, py: Python<'py>) -> Result<Self::Output> {
        Ok(Self::Target::new(py, &serde_json::to_string(&self.0)?))
    }
}

/// Options, from the JSON of Python's keywords.
pub struct Keywords<T>(pub T);

impl<T: DeserializeOwned> FromPyObject<'_, '_> for Keywords<T> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let Json(keywords) = object.extract::<Json<Map<String, Value>>>()?;
        let mut options = Map::new();
        for (keyword, value) in &keywords {
            let (option, value) = as_option(keyword, value).map_err(|cause| refusal(keyword, cause))?;
            if options.insert(option.clone(), value).is_some() {
                return Err(PyValueError::new_err(format!(
                    "give either `{keyword}` or `{option}`, not both"
                )));
            }
        }
        T::deserialize(Value::Object(options)).map(Self).map_err(|cause| {
            // serde does not say which of the fields of a flattened struct is at fault.
            let is_bad = |(keyword, value): &(&String, &Value)| {
                as_option(keyword, value).and_then(|one| T::deserialize(Value::from_iter([one]))).is_err()
            };
            refusal(keywords.iter().find(is_bad).map_or("settings", |(keyword, _)| keyword), cause)
        })
    }
}

/// The option that a keyword stands for. Two are Scanpy's names.
fn as_option(keyword: &str, value: &Value) -> serde_json::Result<(String, Value)> {
    Ok(match keyword {
        "sample_key" => ("sample".into(), value.clone()),
        "use_rep" if value == "X" => ("obsm".into(), Value::Null),
        "use_rep" => ("obsm".into(), value.clone()),
        "wavelets" => {
            let wavelets: Wavelets = serde_json::from_value(value.clone())?;
            ("square_root".into(), (wavelets == Wavelets::SquareRoot).into())
        }
        _ => (Spelling::Python.option_of(keyword), value.clone()),
    })
}

fn refusal(keyword: &str, cause: serde_json::Error) -> PyErr {
    PyValueError::new_err(format!("{keyword}: {}", respell(&cause.to_string())))
}

/// A library's sentence, with its options as keywords.
pub fn respell(text: &str) -> String {
    Spelling::Python.respell(text)
}
