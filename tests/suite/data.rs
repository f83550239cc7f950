//! The table reader, on files as people save them.

use std::path::Path;

use flowsim::data::{Condition, Settings, Spelling, Table, TimeKind};

use crate::support::flowsim;

/// 2026-03-04 00:00, as `date -u -d 2026-03-04 +%s` gives it.
const MARCH_4: f64 = 1_772_582_400.0;

fn settings(pairs: &[(&str, &str)]) -> Settings {
    let mut settings = Settings::default();
    pairs.iter().for_each(|(key, value)| settings.set(key, value).unwrap());
    settings
}

fn read(text: impl AsRef<[u8]>, pairs: &[(&str, &str)]) -> anyhow::Result<Table> {
    Table::from_bytes("f.csv", text.as_ref().into(), &settings(pairs))
}

fn numbers(
    text: impl AsRef<[u8]>,
    column: &str,
    pairs: &[(&str, &str)],
) -> anyhow::Result<Vec<f64>> {
    read(text, pairs)?.column(column)?.numbers()
}

fn times(cells: &[&str], pairs: &[(&str, &str)]) -> anyhow::Result<(TimeKind, Vec<f64>)> {
    let times = read(format!("at\n{}", cells.join("\n")), pairs)?.column("at")?.times()?;
    Ok((times.kind, times.values))
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: anyhow::Result<T>, phrases: &[&str]) {
    let error = result.unwrap_err();
    assert!(error.downcast_ref::<std::io::Error>().is_none());
    let message = format!("{error:#}");
    assert!(phrases.iter().all(|phrase| message.contains(phrase)), "{message}");
}

#[test]
fn every_way_of_saving_a_table_gives_the_same_numbers() {
    for text in [
        "job,time\na,1.5\nb,2\nc,1234.25\n",
        "job,time\ra,1.5\rb,2\rc,1234.25",
        "\u{feff}job,time\r\na,1.5\r\n\r\nb,2\r\nc,1234.25\r\n,\r\n",
        "job;time\na;1,5\nb;2\nc;1.234,25\n",
        "job\ttime\na\t1,5\nb\t2\nc\t1\u{a0}234,25\n",
        "\u{feff}\"time\",job\r\n1.5,a\r\n2,b\r\n1234.25,c",
        "job|time|\na|1.5|\nb|2|\nc|1234.25|\n",
        "sep=;\njob;time\na;1.5\nb;2\nc;1234.25\n",
        "job, \" Time \"\n\"a\nz\", 1.5\nb, \"2\"\nc,\"1,234.25\"\n",
        "Press shop, March\n\njob,TIME (min)\na,1.5\nb,2\nc,1234.25\n",
        "Press shop;\n;\njob;time\n-;min\na;1,5\nb;2\nc;1234,25\nTotal;1237,75\n",
        "Exported,2026-03-04\nBy,night shift\n\njob,time\na,1.5\nb,2\nc,1234.25\n",
        ",Details,Values\n,id,time\n,1,1.5\n,2,2\n,3,1234.25\n",
        ",time\n0,1.5\n1,2\n2,1234.25\n",
        "time\n1,5\n2,0\n1234,25\n",
        "Press shop\ntime\nmin\n1.5\n2\n1,234.25\n",
        "id time\n1   1.5\n2   2\n3   1234.25\n",
    ] {
        assert_eq!(numbers(text, "time", &[]).expect(text), [1.5, 2.0, 1234.25], "{text}");
    }
}

#[test]
fn lists_and_tables_need_no_header() {
    for (text, column) in [
        ("1.5\n2\n3\n4\n5\n", "1"),
        ("1,5\n2\n3\n4\n5\n", "1"),
        ("1.5, 2, 3, 4, 5\n", "1"),
        ("1.5 2 3 4 5", "1"),
        ("a;1,5\nb;2\nc;3\nd;4\ne;5\n", "2"),
        ("A title\na,1.5\nb,2\nc,3\nd,4\ne,5\n", "2"),
    ] {
        assert_eq!(numbers(text, column, &[]).expect(text), [1.5, 2.0, 3.0, 4.0, 5.0], "{text}");
    }
}

#[test]
fn text_is_decoded_by_its_mark_or_its_setting() {
    let units = || "\u{feff}Größe\ttime\r\n1\t2\r\n".encode_utf16();
    for bytes in [
        units().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
        units().flat_map(u16::to_be_bytes).collect(),
    ] {
        assert_eq!(numbers(&bytes, "größe", &[]).unwrap(), [1.0]);
        assert_refused(numbers(&bytes[2..], "time", &[]), &["--encoding utf-16le"]);
    }
    let windows = b"Gr\xf6\xdfe,time\n1,2\n";
    assert_eq!(numbers(windows, "time", &[]).unwrap(), [2.0]);
    assert_refused(numbers(windows, "Größe", &[]), &["not UTF-8", "--encoding windows-1252"]);
    assert_eq!(numbers(windows, "Größe", &[("encoding", "windows-1252")]).unwrap(), [1.0]);
}

#[test]
fn an_ambiguous_file_names_the_setting_that_settles_it() {
    let thousands = "n\n1,234\n5\n";
    assert_refused(numbers(thousands, "n", &[]), &["row 2", "`1,234`", "`--decimal point`"]);
    assert_eq!(numbers(thousands, "n", &[("decimal", "point")]).unwrap(), [1234.0, 5.0]);
    assert_eq!(numbers(thousands, "n", &[("decimal", "comma")]).unwrap(), [1.234, 5.0]);
    assert_refused(numbers("a;n\nx;1.234\n", "n", &[]), &["`--decimal comma`"]);
    assert_eq!(numbers("a;n\n0,5;1.234\n", "n", &[]).unwrap(), [1234.0]);
    assert_eq!(numbers("a,n\nx,1.234\n", "n", &[]).unwrap(), [1.234]);

    assert_refused(read("1,5\n2,7\n", &[]), &["`--decimal comma`", "`--separator comma`"]);
    assert_eq!(numbers("1,5\n2,7\n", "1", &[("decimal", "comma")]).unwrap(), [1.5, 2.7]);
    assert_eq!(numbers("1,5\n2,7\n", "2", &[("separator", ",")]).unwrap(), [5.0, 7.0]);

    assert_refused(times(&["03/04/2026"], &[]), &["`03/04/2026`", "`--dates dmy`"]);
    assert_eq!(times(&["03/04/2026"], &[("dates", "mdy")]).unwrap().1, [MARCH_4]);
    assert_eq!(times(&["04/03/2026", "13/03/2026"], &[]).unwrap().1[0], MARCH_4);
    assert_refused(times(&["13/03/2026", "03/14/2026"], &[]), &["row 3", "day first"]);

    assert_refused(times(&["46085.5"], &[]), &["`--epoch excel`", "`--epoch none`"]);
    assert_eq!(times(&["46085.5"], &[("epoch", "excel")]).unwrap().1, [MARCH_4 + 43_200.0]);
    assert_eq!(times(&["1772582400000"], &[("epoch", "unix-ms")]).unwrap().1, [MARCH_4]);

    let durations = |pairs| read("t\n12:30\n1:00:00\n", pairs)?.column("t")?.durations();
    assert_refused(durations(&[]), &["`--colons h:mm`"]);
    assert_eq!(durations(&[("colons", "m:ss")]).unwrap().values, [750.0, 3600.0]);
}

#[test]
fn a_model_is_told_of_keys_and_not_of_flags() {
    let settings = Settings { spelling: Spelling::Keys, ..Settings::default() };
    let table = Table::from_bytes("f.csv", b"at\n03/04/2026\n".into(), &settings).unwrap();
    assert_refused(table.column("at").unwrap().times(), &["`dates = \"dmy\"`"]);
    assert_refused(settings.clone().set("dates", "dym"), &["`dates = \"dym\"`", "`dmy`"]);
}

#[test]
fn the_usual_spellings_of_a_date_agree() {
    for cell in [
        "2026-03-04 14:05",
        "2026-03-04T14:05:00Z",
        "2026-03-04T14:05:00.000+05:30",
        "2026/03/04 14:05:00.000",
        "20260304T140500",
        "04.03.2026 14:05",
        "4.3.26 14.05",
        "4 March 2026 2:05 pm",
        "04-MAR-26 02:05:00 PM",
        "Mar 4th, 2026, 2:05 p.m.",
        "Wed, 04 Mar 2026 14:05:00 GMT",
    ] {
        assert_eq!(
            times(&[cell], &[]).expect(cell),
            (TimeKind::Timestamp, vec![MARCH_4 + 50_700.0])
        );
    }
    // Days from 1970, by Python's `date.toordinal`.
    let days = [-25_508.0, 11_016.0, 47_541.0].map(|days| days * 86_400.0);
    assert_eq!(times(&["1900-03-01", "2000-02-29 00:00:00", "2100-03-01"], &[]).unwrap().1, days);
    for cell in [
        "2026-02-30 00:00:00",
        "2026-02-30",
        "2026-03-04 25:00",
        "2026-03-04 14:61",
        "2026-03-04 14:05 CET",
    ] {
        assert_refused(times(&["2026-03-04", cell], &[]), &["row 3", cell]);
    }
}

#[test]
fn durations_and_clock_times_are_in_seconds() {
    let durations = ["0", "90s", "5 min", "1,5 h", "1h 30m", "2 days 01:00:00", "250 ms"];
    let seconds = vec![0.0, 90.0, 300.0, 5400.0, 5400.0, 176_400.0, 0.25];
    assert_eq!(times(&durations, &[]).unwrap(), (TimeKind::Duration, seconds));
    let clocks = ["8:30", "1:30:00", "25:00", "12AM-1AM", "12PM-1PM", "06:00 - 07:00", "Tue 1 am"];
    let hours = [8.5, 1.5, 25.0, 0.0, 12.0, 6.0, 25.0].map(|hours| hours * 3600.0);
    assert_eq!(times(&clocks, &[]).unwrap(), (TimeKind::Clock, hours.to_vec()));
    assert_refused(
        times(&["5 min", "7"], &[]),
        &["row 3", "a plain number", "row 2 is a duration"],
    );
    assert_refused(times(&["2026-03-04 10:00Z", "2026-03-04 11:00"], &[]), &["no time zone"]);
}

#[test]
fn no_row_is_dropped_in_silence() {
    for (text, phrases) in [
        ("job,time\r\r\ra,1\rb,x\r", ["row 5, column `time`", "`x`"]),
        ("job,time\r\n\r\n\"a\r\nz\",1\r\n\r\nb,x\r\n", ["row 6", "`x`"]),
        ("job,time\na,\nb,2\n", ["row 2", "`--where 'time!='`"]),
        ("job,time\na,drilling\nb,2\nc,3\n", ["row 2", "`drilling`"]),
        ("time\nn/a\n2\n3\n", ["row 2", "`n/a`"]),
        ("time\n1O.5\n2\n3\n", ["row 2", "`1O.5`"]),
        ("time\n1.5\n2,5\n", ["row 3", "decimal point"]),
        ("job,time\na,1\nb,2,5\nc,3\n", ["row 3", "3 cells"]),
        ("time,job\n1,a\n2,\"b\n3,c\n4,d\n", ["row 3", "never closed"]),
        ("job,time\n", ["`f.csv`", "no rows"]),
        ("time,Time ,time\n1,2,3\n", ["columns 1 and 3", "number"]),
        ("job,tme\na,1\n", ["no column `time`", "did you mean `tme`?"]),
    ] {
        assert_refused(numbers(text, "time", &[]), &phrases);
    }
    let notes = read("Title\n\njob,time\n,min\na,1\nb,2\nTotal,3\n", &[]).unwrap().notes();
    assert_eq!(notes.len(), 3);
    assert!(
        notes[0].contains("above row 3")
            && notes[1].contains("row 4")
            && notes[2].contains("row 7")
    );
}

#[test]
fn a_table_of_words_and_gaps_keeps_its_rows() {
    let table = read("Routes\nat,shift,time\nsaw,day,\nlathe,night,12\n", &[]).unwrap();
    assert_eq!(table.column("shift").unwrap().texts().unwrap(), ["day", "night"]);
    let times = table.column("3").unwrap().or_empty().numbers().unwrap();
    assert!(times[0].is_nan() && times[1] == 12.0);
    assert_eq!(
        table.columns().map(|column| column.is_numeric()).collect::<Vec<_>>(),
        [false, false, true]
    );
    assert_eq!([table.row_number(0), table.row_number(1)], [3, 4]);
    assert_eq!(read("shift\nday\nnight\n", &[]).unwrap().len(), 2);
    assert_eq!(read("name,2025\na,1\n", &[("header", "1")]).unwrap().names(), ["name", "2025"]);
}

#[test]
fn rows_are_chosen_whatever_their_case() {
    let table =
        read("kind;line;at\nSaw;2;04/03/2026\nsaw. ;10;\ndrill;2,0;13/03/2026\nwash;3;\n", &[])
            .unwrap();
    let filtered = |conditions: &[&str]| {
        let conditions: Vec<Condition> =
            conditions.iter().map(|text| text.parse().unwrap()).collect();
        table.clone().filtered(&conditions)
    };
    let rows =
        |table: Table| (0..table.len()).map(|index| table.row_number(index)).collect::<Vec<_>>();
    assert_eq!(rows(filtered(&["kind=SAW"]).unwrap()), [2, 3]);
    assert_eq!(rows(filtered(&["kind=saw", "kind=drill", "line=2"]).unwrap()), [2, 4]);
    assert_refused(filtered(&["kind=dril"]), &["did you mean `drill`?"]);
    assert_refused(filtered(&["kind=wash", "line=2"]), &["no row"]);
    // A row that is left out still shows the order of the dates.
    let saw = filtered(&["kind=saw", "at!="]).unwrap();
    assert_eq!(saw.column("at").unwrap().times().unwrap().values, [MARCH_4]);
    let groups: Vec<_> = table
        .groups(&[table.column("line").unwrap()])
        .unwrap()
        .into_iter()
        .map(|(name, table)| (name.concat(), rows(table)))
        .collect();
    assert_eq!(groups, [("2".into(), vec![2, 4]), ("3".into(), vec![5]), ("10".into(), vec![3])]);
}

#[test]
fn a_workbook_gives_what_its_cells_show() {
    let open = |name: &str, pairs: &[(&str, &str)]| {
        Table::read(
            &Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/tables").join(name),
            &settings(pairs),
        )
    };
    // After a sheet of notes: a title, an empty column, an empty row, a number as text, a total.
    let jobs = open("jobs.xlsx", &[]).unwrap();
    let column = |name| jobs.column(name).unwrap();
    assert_eq!(column("1").texts().unwrap(), ["a", "b"]);
    assert_eq!(column("weight").numbers().unwrap(), [1.234, 12.5]);
    assert_eq!(column("arrived").times().unwrap().values, [MARCH_4 + 28_800.0, MARCH_4 + 32_399.5]);
    assert_eq!(column("took").durations().unwrap().values, [5400.0, 90_000.0]);
    assert_eq!(column("due").times().unwrap().values, [34_200.0, 1.0]);
    assert_eq!(jobs.row_number(1), 6);

    assert_refused(open("two-sheets.xlsx", &[]), &["`April`", "`--sheet March`"]);
    let april = open("two-sheets.xlsx", &[("sheet", "april")]).unwrap();
    assert_eq!(april.column("time").unwrap().numbers().unwrap(), [3.0, 4.0]);
    assert_refused(read(b"PK\x03\x04 cut short", &[]), &["cannot be opened as xlsx"]);
}

#[test]
fn a_file_that_is_missing_or_too_large_is_bad_input() {
    flowsim("fit nowhere.csv").assert_fails(2, &["cannot read `nowhere.csv`"]);
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len((1 << 30) + 1).unwrap();
    assert_refused(Table::read(file.path(), &Settings::default()), &["1 GiB"]);
}

#[test]
fn no_jumble_of_cell_parts_causes_a_panic() {
    use flowsim::random::{Stream, StreamId};
    let parts: Vec<_> = "1|12|2026|,|;|.|:|-|/|\n|\n|\"| |é|−|Mar|pm|h|T|Z|+|total|\t|e9|Mon|\r"
        .split('|')
        .collect();
    let mut stream = Stream::new(StreamId::new("1", "jumble"), 1);
    let mut read_some = 0;
    for length in (0..20_000).map(|case| case % 24) {
        let text: String =
            (0..length).map(|_| parts[(stream.uniform() * parts.len() as f64) as usize]).collect();
        for column in read(&text, &[]).iter().flat_map(Table::columns) {
            let lengths = [column.times(), column.durations()]
                .map(|times| times.map(|times| times.values.len()));
            for length in lengths.into_iter().flatten() {
                assert_eq!(length, column.table().len(), "{text:?}");
                read_some += 1;
            }
        }
    }
    assert!(read_some > 100);
}
