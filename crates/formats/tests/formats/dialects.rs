//! Stating a text table's dialect.

use mscat_formats::{Cause, Decimal, Delimiter, Dialect, Header, Table, TableFile};
use ndarray::{Array2, array};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{assert_refused, file};

fn read(text: &str, dialect: &str) -> mscat_formats::Result<Table> {
    TableFile::open_with(file("", text), &serde_json::from_str(dialect).unwrap())?.read_all()
}

#[test]
fn each_question_names_the_option_that_answers_it() {
    for (text, option, answer, expected) in [
        ("0,1\n2,3\n", "header", "no", array![[0.0, 1.0], [2.0, 3.0]]),
        ("0,1,2,3\n9,0,2,5\n", "header", "yes", array![[9.0, 0.0, 2.0, 5.0]]),
        ("450,530,610,780\n1.5,2,2,1\n", "header", "yes", array![[1.5, 2.0, 2.0, 1.0]]),
        ("id,0.5,1.5\nx,1.5,2\n", "header", "yes", array![[1.5, 2.0]]),
        ("a\tb\n1,234\t2\n", "decimal", "comma", array![[1.234, 2.0]]),
    ] {
        let error = read(text, "{}").unwrap_err();
        assert!(matches!(error.cause, Cause::Undecided { option: named, .. } if named == option), "{error}");
        assert!(error.to_string().contains(&format!("`{option}={answer}`")), "{error}");
        assert_eq!(read(text, &format!(r#"{{"{option}": "{answer}"}}"#)).unwrap().values, expected);
    }
}

#[test]
fn what_is_stated_is_not_guessed() {
    let preamble = format!("{}a,b\n1.5,2\n", "a setting of the instrument,\"7\n".repeat(2000));
    for (text, dialect, expected) in [
        ("a:b\n1.5:2\n", r#"{"delimiter": ":"}"#, array![[1.5, 2.0]]),
        ("1,5\n2,25\n", r#"{"decimal": ","}"#, array![[1.5], [2.25]]),
        ("1,5 2,0\n", r#"{"decimal": ","}"#, array![[1.5, 2.0]]),
        ("0,1\n1.5,2\n", r#"{"header": "no"}"#, array![[0.0, 1.0], [1.5, 2.0]]),
        ("1,2\n3,4\n", r#"{"header": "yes"}"#, array![[3.0, 4.0]]),
        (&preamble, r#"{"header": "2001"}"#, array![[1.5, 2.0]]),
    ] {
        assert_eq!(read(text, dialect).unwrap().values, expected, "{dialect}");
    }
    assert_refused(read(&(preamble + "3,x\n"), r#"{"header": "2001"}"#), "line 2003, column \"b\"");
    assert_refused(read("a,,,b\nw,x,y,z\n1,2,3,4\n", r#"{"header": "1"}"#), "has values but no name");
    assert_refused(read("a,b\n1,2\n", r#"{"header": "9"}"#), "no table at line 9");
    assert_refused(read("a;b\n1,5;2\n", r#"{"decimal": "point"}"#), "\"1,5\" is ambiguous");
}

#[test]
fn a_dialect_reads_back_as_it_was_saved_and_refuses_nonsense() {
    let dialect =
        Dialect { delimiter: "\\t".parse().ok(), decimal: ",".parse().ok(), header: "3".parse().ok() };
    let saved = serde_json::to_string(&dialect).unwrap();
    assert_eq!(saved, r#"{"delimiter":"tab","decimal":"comma","header":"3"}"#);
    assert_eq!(serde_json::from_str::<Dialect>(&saved).unwrap(), dialect);
    assert!(["", ",,", "\"", "e", "é"].iter().all(|text| text.parse::<Delimiter>().is_err()));
    assert_eq!(";".parse::<Decimal>().unwrap_err().option, "decimal");
    assert_eq!("0".parse::<Header>().unwrap_err().option, "header");
}

#[test]
fn random_tables_read_back_whether_or_not_their_dialect_is_stated() {
    let mut random = ChaCha8Rng::seed_from_u64(3);
    let marks = [(",", "."), (";", "."), (";", ","), ("\t", "."), ("\t", ","), ("|", "."), (" ", ".")];
    for _ in 0..300 {
        let shape = (random.gen_range(2..90), random.gen_range(2..7));
        let values =
            Array2::from_shape_simple_fn(shape, || f64::from(2 * random.gen_range(-999..999) + 1) / 4.0);
        let (delimiter, decimal) = *marks.choose(&mut random).unwrap();
        let header = *["yes", "no"].choose(&mut random).unwrap();
        let names = Vec::from_iter((0..shape.1).map(|column| format!("m{column}")));
        let rows =
            values.outer_iter().map(|row| row.map(|value| value.to_string().replace('.', decimal)).to_vec());
        let lines: Vec<_> = (header == "yes")
            .then_some(names)
            .into_iter()
            .chain(rows)
            .map(|row| row.join(delimiter))
            .collect();
        let text = lines.join(["\n", "\r\n", "\r", "\n\n"].choose(&mut random).unwrap());
        let stated = serde_json::json!({"delimiter": delimiter, "decimal": decimal, "header": header});
        for dialect in ["{}", &stated.to_string()] {
            assert_eq!(read(&text, dialect).unwrap().values, values, "{dialect} on {text}");
        }
    }
}
