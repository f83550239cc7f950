//! Routing sheets.

use super::{Folder, entities, numbers};

fn shop(route: &str) -> String {
    format!(
        "time_unit = 'min'
         station = {{ wash = {{}}, coat = {{ time = 7 }} }}
         source.lots = {{ times = [0], type = 'lot', set = {{ pieces = 10 }} }}
         type.lot.route = {{ file = 'f.csv', {route} }}"
    )
}

const EXPORT: &str =
    "step,tool,minutes,basis,setup\n1,wash,2,piece,\n2,Coat,30,lot,blue\n3,wash,1,Piece,\n";
const BY_BASIS: &str = "time = \"if(basis == 'piece', minutes * pieces, minutes)\"";

#[test]
fn a_column_can_be_left_out_or_renamed_and_the_others_read() {
    entities(&shop("time = 'minutes'"), EXPORT)
        .assert_fails(2, &["`ignore = \"setup\"`", "rename"]);
    for way in ["ignore = 'setup'", "rename = { setup = 'colour' }"] {
        assert_eq!(
            numbers(&entities(&shop(&format!("{BY_BASIS}, {way}")), EXPORT), "exit"),
            [60.0]
        );
    }
    let unused = entities(&shop("time = 'minutes', rename = { setup = 'colour' }"), EXPORT);
    assert!(unused.stderr.contains("no use of `basis` and `colour`"), "{}", unused.stderr);
    let reserved = entities(&shop("time = 'setup_time + 1'"), "at,Setup time\ncoat,1\nwash,2\n");
    assert_eq!(numbers(&reserved, "exit"), [5.0]);
    let in_cells = "at,time,each\nwash,each * pieces,2\ncoat,,\n";
    assert_eq!(numbers(&entities(&shop("at = 'at'"), in_cells), "exit"), [27.0]);
}

#[test]
fn an_element_reads_a_column_that_its_steps_pass_on() {
    let model = |keys: &str| {
        shop(&format!("ignore = ['setup', 'minutes'] {keys}"))
            .replace("wash = {}", "wash = { time = \"if(basis == 'piece', pieces, 1)\" }")
    };
    entities(&model(""), EXPORT).assert_fails(2, &["`set = { basis = \"basis\" }`"]);
    assert_eq!(numbers(&entities(&model(", set = { basis = 'basis' }"), EXPORT), "exit"), [27.0]);
}

#[test]
fn an_empty_cell_is_no_number_unless_its_branch_is_not_taken() {
    let sheet = "at,per piece (s),per lot\nwash,30,\ncoat,,0:20:00\n";
    let either = shop("time = \"if(per_piece == '', per_lot, per_piece * pieces)\"");
    assert_eq!(numbers(&entities(&either, sheet), "exit"), [25.0]);
    entities(&shop("time = 'per_piece * pieces'"), sheet).assert_fails(2, &["row 3", "empty"]);
    for times in ["90s\ncoat,", "0:01:30\ncoat,", "\"1,5 min\"\ncoat,"] {
        let sheet = format!("at,time\nwash,{times}\n");
        assert_eq!(numbers(&entities(&shop("at = 'at'"), &sheet), "exit"), [8.5], "{times}");
    }
}

#[test]
fn no_step_is_dropped_below_a_type_that_is_written_once() {
    let model = |keys: &str| {
        let routes =
            ["shaft", "plate", "cap"].map(|name| format!("type.{name}.route = {{ {keys} }}\n"));
        "time_unit = 'min'
         source.in = { every = 100, limit = 3, type = { in_turn = ['shaft', 'plate', 'cap'] } }
         station = { saw = {}, lathe = {}, drill = {} }\n"
            .to_owned()
            + &routes.concat()
    };
    let folder = Folder::with(&[("m.toml", &model("file = 'routes.xlsx'"))]);
    folder.write("routes.xlsx", include_bytes!("../../tables/merged-routes.xlsx"));
    assert_eq!(numbers(&folder.entities(), "exit"), [117.0, 208.0, 301.0]);

    let saved = "type,station,time\nshaft,saw,4\n,lathe,10\n,drill,3\nplate,lathe,2\n,drill,6\ncap,drill,1\n";
    entities(&model("file = 'f.csv'"), saved).assert_fails(2, &["row 3", "`fill = \"type\"`"]);
    let filled = entities(&model("file = 'f.csv', fill = 'type'"), saved);
    assert_eq!(numbers(&filled, "exit"), [117.0, 208.0, 301.0]);
}
