//! Rows as an Excel workbook.

use std::ffi::OsStr;
use std::io::{self, Read, Write};
use std::path::Path;

use csv::StringRecord;
use rust_xlsxwriter::{DocProperties, ExcelDateTime, Workbook, Worksheet, XlsxError};

use super::rows::TEXT_MARK;

const ROWS_IN_SHEET: u32 = 1 << 20;

pub fn is_named_so(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("xlsx"))
}

/// Whether it is named as a workbook of a kind that is not written.
pub fn is_other_kind(path: &Path) -> bool {
    let is = |extension: &OsStr| {
        ["xls", "xlsm", "xlsb", "ods"].iter().any(|it| extension.eq_ignore_ascii_case(it))
    };
    path.extension().is_some_and(is)
}

/// `rows` are in the [workbook dialect](super::rows::Dialect::Workbook). Those that do not fit on
/// one sheet go on to the next, under the header again.
pub fn write(rows: impl Read, out: impl Write + Send) -> io::Result<()> {
    let mut workbook = Workbook::new();
    let mut rows = csv::Reader::from_reader(rows);
    let (header, mut cells) = (rows.headers()?.clone(), StringRecord::new());
    let mut is_left = rows.read_record(&mut cells)?;
    loop {
        let sheet = workbook.add_worksheet_with_constant_memory().map_err(io::Error::other)?;
        sheet.set_freeze_panes(1, 0).map_err(io::Error::other)?;
        write_row(sheet, 0, &header).map_err(io::Error::other)?;
        for row in 1..ROWS_IN_SHEET {
            if !is_left {
                break;
            }
            write_row(sheet, row, &cells).map_err(io::Error::other)?;
            is_left = rows.read_record(&mut cells)?;
        }
        if !is_left {
            break;
        }
    }
    // With the day of writing in it, the same results would not be the same bytes.
    let created = ExcelDateTime::from_ymd(2000, 1, 1).map_err(io::Error::other)?;
    workbook.set_properties(&DocProperties::new().set_creation_datetime(&created));
    workbook.save_to_writer(out).map_err(io::Error::other)
}

fn write_row(sheet: &mut Worksheet, row: u32, cells: &StringRecord) -> Result<(), XlsxError> {
    for (column, cell) in cells.iter().enumerate() {
        let column = u16::try_from(column).unwrap_or(u16::MAX);
        match (cell.strip_prefix(TEXT_MARK), cell.parse::<f64>()) {
            (None, Ok(number)) if number.is_finite() => sheet.write_number(row, column, number)?,
            (text, _) => sheet.write_string(row, column, text.unwrap_or(cell))?,
        };
    }
    Ok(())
}
