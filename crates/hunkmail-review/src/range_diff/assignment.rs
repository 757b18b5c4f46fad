//! The pairing of rows with columns that gains the most, by the Hungarian method.

/// For each row of a square table, its column. It takes the cube of the table's side at worst.
pub(super) fn best_columns(gains: &[Vec<i64>]) -> Vec<usize> {
    let side = gains.len();
    let mut state = State {
        gains,
        row_prices: vec![0; side],
        column_prices: vec![0; side],
        row_of_column: vec![None; side],
    };
    for row in 0..side {
        state.add_row(row);
    }
    let mut columns = vec![0; side];
    for (column, row) in state.row_of_column.into_iter().enumerate() {
        if let Some(row) = row {
            columns[row] = column;
        }
    }
    columns
}

/// The prices of a placed row and of any column cover their gain, and equal it where they are
/// paired. That proves the pairing best.
struct State<'a> {
    gains: &'a [Vec<i64>],
    row_prices: Vec<i64>,
    column_prices: Vec<i64>,
    row_of_column: Vec<Option<usize>>,
}

/// The cheapest way to a column that is known so far.
#[derive(Clone, Copy)]
struct Path {
    slack: i64,
    /// The column whose row would move here; `None` for the new row.
    previous: Option<usize>,
    is_final: bool,
}

impl State<'_> {
    /// Moves rows along the cheapest chain of columns that ends in a free one.
    fn add_row(&mut self, new_row: usize) {
        let unknown = Path {
            slack: i64::MAX,
            previous: None,
            is_final: false,
        };
        let mut paths = vec![unknown; self.gains.len()];
        let mut column = self.extend(&mut paths, new_row, None);
        loop {
            self.reprice(&mut paths, new_row, column);
            match self.row_of_column[column] {
                Some(row) => column = self.extend(&mut paths, row, Some(column)),
                None => break,
            }
        }
        while let Some(previous) = paths[column].previous {
            self.row_of_column[column] = self.row_of_column[previous];
            column = previous;
        }
        self.row_of_column[column] = Some(new_row);
    }

    /// Tries the row in each open column, and returns the nearest of those, a free one if it can.
    fn extend(&self, paths: &mut [Path], row: usize, previous: Option<usize>) -> usize {
        for (column, path) in paths.iter_mut().enumerate() {
            let slack = self.row_prices[row] + self.column_prices[column] - self.gains[row][column];
            if !path.is_final && slack < path.slack {
                (path.slack, path.previous) = (slack, previous);
            }
        }
        let open = (0..paths.len()).filter(|column| !paths[*column].is_final);
        let distance = |&column: &usize| (paths[column].slack, self.row_of_column[column]);
        open.min_by_key(distance).unwrap_or_default()
    }

    fn reprice(&mut self, paths: &mut [Path], new_row: usize, nearest: usize) {
        let step = paths[nearest].slack;
        self.row_prices[new_row] -= step;
        for (column, path) in paths.iter_mut().enumerate() {
            if !path.is_final {
                path.slack -= step;
            } else if let Some(row) = self.row_of_column[column] {
                self.row_prices[row] -= step;
                self.column_prices[column] += step;
            }
        }
        paths[nearest].is_final = true;
    }
}

#[cfg(test)]
mod tests {
    use super::best_columns;

    fn best_by_trying_all(rows: &[Vec<i64>], free: &[usize]) -> i64 {
        let Some((row, rest)) = rows.split_first() else {
            return 0;
        };
        let mut best = 0;
        for &column in free {
            let mut others = free.to_vec();
            others.retain(|other| *other != column);
            best = best.max(row[column] + best_by_trying_all(rest, &others));
        }
        best
    }

    #[test]
    fn no_other_pairing_gains_more() {
        let mut random = fastrand::Rng::with_seed(1);
        for round in 0..300 {
            let all: Vec<usize> = (0..round % 7).collect();
            let mut row = || all.iter().map(|_| random.i64(-9..20).max(0)).collect();
            let gains: Vec<Vec<i64>> = all.iter().map(|_| row()).collect();
            let mut columns = best_columns(&gains);
            let gain: i64 = gains.iter().zip(&columns).map(|(row, at)| row[*at]).sum();
            assert_eq!(gain, best_by_trying_all(&gains, &all), "{gains:?}");
            columns.sort_unstable();
            assert_eq!(columns, all);
        }
    }
}
