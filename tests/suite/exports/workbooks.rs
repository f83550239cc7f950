//! Outputs whose paths end in `.xlsx`.

use calamine::{Data, Reader, Xlsx};

use super::Folder;

const MODEL: &str = "run.until = 9
    params.n = 1
    source.s = { table = { file = 'f.csv' }, to = '10' }
    station.10 = { time = 'size', servers = 'n', to = 'exit' }";
const JOBS: &str = "id,time,type,size,remark\n007,0,=1+1,1.5,'quoted\n1e3,1,2,0.1,\"a,\nb\"\n";

fn sheet(folder: &Folder, name: &str) -> Vec<Vec<Data>> {
    let mut workbook: Xlsx<_> = calamine::open_workbook(folder.path(name)).unwrap();
    workbook.worksheet_range_at(0).unwrap().unwrap().rows().map(<[Data]>::to_vec).collect()
}

#[test]
fn numbers_are_numbers_and_names_are_text() {
    let folder = Folder::with(&[("m.toml", MODEL), ("f.csv", JOBS)]);
    folder.run("run m.toml --quiet --entities out.XLSX").output();
    let rows = sheet(&folder, "out.XLSX");
    let cells = |name: &str| {
        let column = rows[0].iter().position(|cell| cell == name).unwrap();
        [rows[1][column].clone(), rows[2][column].clone()]
    };
    let texts = |texts: [&str; 2]| texts.map(|text| Data::String(text.into()));
    assert_eq!(cells("id"), texts(["007", "1e3"]));
    assert_eq!(cells("type"), texts(["=1+1", "2"]));
    assert_eq!(cells("remark"), texts(["'quoted", "a,\nb"]));
    assert_eq!(cells("exit"), [Data::Float(1.5), Data::Float(1.6)]);
}

#[test]
fn each_workbook_has_the_cells_of_its_csv_file() {
    let folder = Folder::with(&[
        ("m.toml", &MODEL.replace("'f.csv'", "'f.csv', ignore = ['type', 'remark']")),
        ("f.csv", JOBS),
    ]);
    let alike = |text: &str, name: &str| {
        let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes());
        let expected: Vec<Vec<String>> = reader.deserialize().map(Result::unwrap).collect();
        let found: Vec<Vec<_>> = sheet(&folder, name)
            .iter()
            .map(|row| row.iter().map(Data::to_string).collect())
            .collect();
        assert!(found.len() > 1);
        assert_eq!(found, expected);
    };
    let sweep = "sweep m.toml --quiet --vary n=1,2";
    for flag in ["--per-replication", "--every 3 --series", "--levels", "--trace"] {
        folder.run(&format!("{sweep} {flag} out.xlsx")).output();
        alike(folder.run(&format!("{sweep} {flag} -")).output(), "out.xlsx");
    }
    for command in [
        sweep,
        "optimize m.toml --vary n=1,2 --minimize system.time_mean",
        "fit f.csv --column size --by id",
    ] {
        alike(folder.run(&format!("{command} --report out.xlsx")).output(), "out.xlsx");
    }
    folder.run("run m.toml --trace old.xls").assert_fails(2, &["`.xlsx` or `.csv`"]);
    folder.run("run m.toml --out study.xlsx").assert_fails(2, &["`--report study.xlsx`"]);
    folder.run("run m.toml --trace f.xlsx --entities f.xlsx").assert_fails(2, &["two outputs"]);
}
