//! The moments of each column of a table whose rows come one at a time.

use super::Moments;

/// They are kept field by field, so that adding a row vectorises.
#[derive(Clone, Debug, Default)]
pub struct Columns {
    counts: Vec<u64>,
    sums: Vec<f64>,
    means: Vec<f64>,
    squares: Vec<f64>,
    cubes: Vec<f64>,
}

impl Columns {
    /// NaN is a missing value.
    pub fn add(&mut self, row: &[f64]) {
        let Self { counts, sums, means, squares, cubes } = self;
        if counts.len() < row.len() {
            counts.resize(row.len(), 0);
            for field in [&mut *sums, means, squares, cubes] {
                field.resize(row.len(), 0.0);
            }
        }
        crate::simd::vectorised(
            #[inline(always)]
            || {
                let fields = counts.iter_mut().zip(sums).zip(means).zip(squares).zip(cubes);
                for (((((count, sum), mean), squares), cubes), &x) in fields.zip(row) {
                    let mut new = Moments {
                        count: *count,
                        sum: *sum,
                        mean: *mean,
                        squares: *squares,
                        cubes: *cubes,
                    };
                    new.add(x);
                    *count += u64::from(!x.is_nan());
                    let changes = [
                        (sum, new.sum),
                        (mean, new.mean),
                        (squares, new.squares),
                        (cubes, new.cubes),
                    ];
                    for (field, new) in changes {
                        *field = if x.is_nan() { *field } else { new };
                    }
                }
            },
        );
    }

    pub fn get(&self, column: usize) -> Option<Moments> {
        Some(Moments {
            count: *self.counts.get(column)?,
            sum: self.sums[column],
            mean: self.means[column],
            squares: self.squares[column],
            cubes: self.cubes[column],
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = Moments> {
        (0..).map_while(|column| self.get(column))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_column_counts_the_rows_that_reach_it_with_a_value() {
        let mut columns = Columns::default();
        columns.add(&[1.0; 3]);
        columns.add(&[3.0, f64::NAN, 3.0, 3.0, 3.0, 3.0, 3.0, 3.0, 3.0, 3.0]);
        columns.add(&[8.0; 9]);
        let found: Vec<_> = columns.iter().map(|column| (column.count(), column.mean())).collect();
        assert_eq!(found[..4], [(3, Some(4.0)), (2, Some(4.5)), (3, Some(4.0)), (2, Some(5.5))]);
        assert_eq!(found[8..], [(2, Some(5.5)), (1, Some(3.0))]);
        // 1, 3 and 8 lie 3, 1 and 4 from their mean.
        assert_eq!(columns.get(0).unwrap().sd(), Some(13f64.sqrt()));
    }
}
