//! Files as an MES, an ERP or a spreadsheet gives them. Expected values are worked out by hand.

mod counts;
mod designs;
mod job_tables;
mod layouts;
mod logs;
mod models;
mod routes;
mod units;
mod workbooks;

use std::path::PathBuf;

use rust_xlsxwriter::{Format, Workbook};

use crate::support::{Finished, command, finish, rows};

/// A folder in which commands run.
struct Folder(tempfile::TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), bytes).unwrap();
    }

    fn run(&self, arguments: &str) -> Finished {
        finish(command(arguments).current_dir(self.0.path()), b"")
    }

    fn entities(&self) -> Finished {
        self.run("run m.toml --quiet --entities -")
    }
}

/// Runs a command beside `f.csv`.
fn on(data: impl AsRef<[u8]>, arguments: &str) -> Finished {
    let folder = Folder::with(&[]);
    folder.write("f.csv", data);
    folder.run(arguments)
}

/// The entities of a model that has `f.csv` beside it.
fn entities(model: &str, data: &str) -> Finished {
    Folder::with(&[("m.toml", model), ("f.csv", data)]).entities()
}

#[track_caller]
fn column(finished: &Finished, name: &str) -> Vec<String> {
    rows(finished.output()).into_iter().map(|row| row[name].clone()).collect()
}

#[track_caller]
fn numbers(finished: &Finished, name: &str) -> Vec<f64> {
    column(finished, name).iter().map(|cell| cell.parse().unwrap()).collect()
}

/// How many values `fit` found in each group, and their mean.
#[track_caller]
fn fitted(data: impl AsRef<[u8]>, flags: &str) -> Vec<(u32, f64)> {
    let rows = rows(on(data, &format!("fit f.csv --resamples 99 {flags}")).output());
    let best = rows.iter().filter(|row| row["rank"] == "1");
    let rounded = |mean: f64| (mean * 1e9).round() / 1e9;
    best.map(|row| (row["n"].parse().unwrap(), rounded(row["mean"].parse().unwrap()))).collect()
}

/// A sheet of the cells of CSV text, with ranges such as `A2:A4` merged. `at 17` is 17:00.
fn workbook(cells: &str, merges: &[&str]) -> Vec<u8> {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    let place =
        |name: &str| (name[1..].parse::<u32>().unwrap() - 1, u16::from(name.as_bytes()[0] - b'A'));
    for (first, last) in merges.iter().map(|range| range.split_once(':').unwrap()) {
        let (first, last) = (place(first), place(last));
        sheet.merge_range(first.0, first.1, last.0, last.1, "", &Format::new()).unwrap();
    }
    for (row, line) in (0..).zip(cells.lines()) {
        for (column, cell) in (0..).zip(line.split(',')).filter(|cell| !cell.1.is_empty()) {
            match (cell.parse::<f64>(), cell.strip_prefix("at ").map(str::parse::<f64>)) {
                (Ok(number), _) => sheet.write_number(row, column, number),
                (_, Some(Ok(hours))) => {
                    let format = Format::new().set_num_format("h:mm");
                    sheet.write_number_with_format(row, column, hours / 24.0, &format)
                }
                _ => sheet.write_string(row, column, cell),
            }
            .unwrap();
        }
    }
    workbook.save_to_buffer().unwrap()
}
