//! Headers, merged cells, and columns that are renamed or left out.

use super::{fitted, on, workbook};

#[test]
fn a_header_may_wrap_or_have_two_rows() {
    for (text, column) in [
        ("Job,\"Service\ntime\"\n1,25\n2,40\n3,35\n4,50\n", "service_time"),
        ("Job,\"Service\r\ntime\"\r\n1,25\r\n2,40\r\n3,35\r\n4,50\r\n", "service_time"),
        ("\"Job\nno\";\"Service,\ntime\"\n1;25,0\n2;40\n3;35\n4;50\n", "service_time"),
        ("\"Service, in all,\nmeasured\"\n25,0\n40,0\n35,0\n50,0\n", "1"),
        ("Job,Service\n,time\n1,25\n2,40\n3,35\n4,50\n", "service_time"),
        (
            "Job,Kind,Saw,,Drill,\n,,wait,run,wait,run\n1,a,0,1,0,25\n2,a,0,1,0,40\n3,b,0,1,0,35\n4,b,0,1,0,50\n",
            "drill_run",
        ),
    ] {
        assert_eq!(fitted(text, &format!("--column {column}")), [(4, 37.5)], "{text}");
    }
    let wrapped = "Job,\"Service\ntime\"\n1,25\n2,40\n";
    on(wrapped, "fit f.csv --column time").assert_fails(2, &["`Service time`"]);
}

#[test]
fn a_header_of_numbered_codes_is_never_data_by_mistake() {
    for (text, column) in [
        ("Batch,1,2,3\n1,5,6,7\n2,9,8,3\n", "2"),
        ("Batch,1,2,3\nA,5.5,6.5,7.1\nB,9.2,7.5,3.4\n", "2"),
        ("Machine,2024,2025,2026\nsaw,5,6,7\ndrill,9,8,3\n", "2025"),
        ("Machine,2026-03-02,2026-03-03\nsaw,5,6\ndrill,9,8\n", "2026-03-03"),
        ("Run times\n\nBatch,10,20,30\n1,5,6,7\n2,9,8,3\n", "20"),
    ] {
        assert_eq!(fitted(text, &format!("--column {column}")), [(2, 7.0)], "{text}");
    }
    for text in ["Batch,1,2,3\nA,5,6,4\nB,9,8,3\n", "Part,4711,815,5020\nA,5,6,4\nB,9,8,3\n"] {
        on(text, "fit f.csv --column 3").assert_fails(2, &["`--header 1` or `--header none`"]);
        assert_eq!(fitted(text, "--column 4 --header 1"), [(2, 3.5)]);
    }
    assert_eq!(fitted("a,4,9,2\nb,5,6,4\nc,9,6,3\n", "--column 3"), [(3, 7.0)]);
}

#[test]
fn a_merged_cell_holds_for_its_whole_range() {
    let log = "Press shop,,\nmachine,job,time\nsaw,1,4\n,2,\n,3,10\ndrill,4,1\n,5,3";
    let sheet = workbook(log, &["A1:C1", "A3:A5", "A6:A7", "C3:C4"]);
    assert_eq!(fitted(&sheet, "--column time --where machine=saw"), [(3, 6.0)]);
    assert_eq!(fitted(&sheet, "--column time --by machine"), [(2, 2.0), (3, 6.0)]);
    // A printed report widens its cells, and gives each record two rows.
    let report = "job,time,\na,4,\n,,\nb,8,\n,,";
    let sheet = workbook(report, &["B1:C1", "A2:A3", "B2:C3", "A4:A5", "B4:C5"]);
    assert_eq!(fitted(sheet, "--column time"), [(2, 6.0)]);
}

#[test]
fn rows_below_a_label_are_not_dropped_in_silence() {
    let outline = "machine,time\nsaw,4\n,4\n,10\ndrill,1\n,3\n";
    for flags in ["--where machine=saw", "--where machine!=saw", "--by machine"] {
        on(outline, &format!("fit f.csv --column time {flags}"))
            .assert_fails(2, &["row 3", "`--fill machine`", "`--fill none`"]);
    }
    assert_eq!(fitted(outline, "--column time --where machine=saw --fill machine"), [(3, 6.0)]);
    assert_eq!(fitted(outline, "--column time --where machine=saw --fill none"), [(1, 4.0)]);
    assert_eq!(fitted(outline, "--column time --where machine!="), [(2, 2.5)]);

    let flags = "rework,time\n,1\nyes,4\n,1\nyes,8\n";
    assert_eq!(fitted(flags, "--column time --where rework=yes"), [(2, 6.0)]);
    assert!(
        on(flags, "fit f.csv --column time --where rework=yes").stderr.contains("--fill rework")
    );
}

#[test]
fn columns_can_be_renamed_or_left_out() {
    let text = "job,t,t\na,60,1\nb,120,2\n";
    assert_eq!(fitted(text, "--ignore job --ignore 3"), [(2, 90.0)]);
    assert_eq!(fitted(text, "--ignore job --column 3"), [(2, 1.5)]);
    assert_eq!(fitted(text, "--rename '2=took (s)' --column took --unit min"), [(2, 1.5)]);
    on(text, "fit f.csv --ignore jobs").assert_fails(2, &["did you mean `job`?"]);
    on(text, "fit f.csv --rename job").assert_fails(2, &["OLD=NEW"]);
}

#[test]
fn subtotals_are_not_data() {
    for [first, second] in [["Subtotal"; 2], ["saw Total", "drill Total"], ["Total"; 2]] {
        let text = format!(
            "machine,took\nsaw,10\nsaw,12\n{first},22\ndrill,30\ndrill,40\n{second},70\nTotal,92\n"
        );
        assert_eq!(fitted(text, "--column took"), [(4, 23.0)], "{first}");
    }
    assert_eq!(
        fitted("kind,took\npartial,10\ntotal,12\ntotal knee,30\npartial,8\n", "--column took"),
        [(4, 15.0)]
    );
    assert_eq!(fitted("job,M10,M20\n1,5,6\n2,7,8\n", "--column m20"), [(2, 7.0)]);
}

#[test]
fn ordinary_rows_are_neither_totals_nor_headers() {
    let operations = "case,procedure,took\n1,Total hip,95\n2,Total knee,110\n3,Total hip,205\n4,Total,10\n5,Scope,40\n";
    assert_eq!(fitted(operations, "--column took"), [(5, 92.0)]);
    assert_eq!(fitted("J1,1,2\nJ2,5,2\nJ3,3,2\n", "--column 2"), [(3, 3.0)]);
    assert_eq!(fitted("saw,1,2,3\ndrill,4.5,3.2,6.1\nsaw,0.5,2.1,4.4\n", "--column 2"), [(3, 2.0)]);
    assert_eq!(
        fitted("Call,Handle,Wait\nID,time,time\n1,60,2\n2,120,4\n", "--column handle_time"),
        [(2, 90.0)]
    );
}

#[test]
fn filling_one_column_settles_no_other() {
    let text = "ward,shift,took\nA,early,2\n,,4\n,late,6\nB,early,10\n";
    let flags = "--column took --where ward=A --where shift=early --fill ward";
    on(text, &format!("fit f.csv {flags}")).assert_fails(2, &["`--fill shift`"]);
    assert_eq!(fitted(text, &format!("{flags} --fill shift")), [(2, 3.0)]);
}
