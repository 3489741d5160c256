use mscat_cells::Day;

use crate::{Folder, fluorescence, four, inspect};

#[test]
fn a_date_is_read_in_any_ordinary_spelling() {
    #[rustfmt::skip]
    let spellings = [
        "2010-12-21", "21 Dec 2010", "21-DEC-2010", "21-Dec-10", "21DEC2010", "2010-Dec-21", "December 21st, 2010", "20101221",
        "21.12.2010", "21/12/10", "12/21/2010", "2010/12/21", "Tue Dec 21 14:03:00 2010", "2010-12-21T14:03:00Z",
        "12/21/2010 2:03 PM",
    ];
    spellings.iter().for_each(|text| assert_eq!(Day::parse(text), Some(Day(14_964)), "{text}"));
    ["", "batch 3", "2010", "31 Feb 2010", "3.5", "1-2-3-4", "99999999999"]
        .iter()
        .for_each(|text| assert_eq!(Day::parse(text), None, "{text}"));
    assert_eq!(Day(14_964).month(), "2010-12");
    (-20_000..60_000)
        .step_by(37)
        .map(Day)
        .for_each(|day| assert_eq!(Day::parse(&day.to_string()), Some(day)));
}

#[test]
fn a_column_decides_the_order_of_day_and_month_once() {
    let first = |texts: &[&str]| Day::parse_all(texts)[0].unwrap().to_string();
    assert_eq!(first(&["03/04/2010", "03/25/2010"]), "2010-03-04");
    assert_eq!(first(&["03/04/2010", "25/03/2010"]), "2010-04-03");
    assert_eq!(first(&["03/04/2010", "03/05/2010", "03/11/2010"]), "2010-03-04");
}

#[test]
fn each_file_gives_its_day() {
    let folder = Folder::new();
    let sources =
        four(|at| folder.fcs(&["A-A"], &format!("$DATE/2{at} Dec 2010/"), &fluorescence(20, 1, at)));
    assert_eq!(inspect(&sources).samples[1].date, Some(Day(14_964)));
}
