//! The combinations of settings that a search may choose from.

use anyhow::Result;

use super::{Goal, MOST_LISTED};
use crate::load::ModelFile;
use crate::model::Model;
use crate::random::{Stream, StreamId};
use crate::study::design::Design;

/// A position on each axis.
pub type Point = Vec<usize>;

/// Combinations are looked through for those that the conditions allow only if there are at most this many.
const MOST_SIFTED: f64 = 1e6;
const MOST_SIFTED_BY_LOADING: f64 = 5e3;
const MOST_SCATTERED: usize = 100;

fn middle(design: &Design) -> Point {
    design.axes.iter().map(|axis| axis.values.len() / 2).collect()
}

/// The middle of a design's grid, and then points at random.
pub fn scattered(design: &Design) -> impl Iterator<Item = Point> {
    let mut stream = Stream::new(StreamId::new("search", "starts"), 1);
    let random = std::iter::repeat_with(move || {
        design
            .axes
            .iter()
            .map(|axis| (stream.uniform() * axis.values.len() as f64) as usize)
            .collect()
    });
    [middle(design)].into_iter().chain(random).take(MOST_SCATTERED)
}

/// Every point if they are few, and else the ends of each axis, the far corners and some others.
pub fn spread(design: &Design) -> Vec<Point> {
    if design.size() <= MOST_LISTED as f64 {
        return (0..design.size() as usize).map(|index| design.point(index).0).collect();
    }
    let lasts: Point = design.axes.iter().map(|axis| axis.values.len() - 1).collect();
    let mut points = vec![vec![0; lasts.len()], lasts.clone()];
    for (axis, &last) in lasts.iter().enumerate() {
        points.extend([0, last].map(|end| {
            let mut point = middle(design);
            point[axis] = end;
            point
        }));
    }
    points.extend(scattered(design).take(MOST_SCATTERED / 5));
    points
}

/// A point that can stand for all. The middle may be no valid model, and be ruled out for that reason.
pub fn representative(file: &ModelFile, design: &Design) -> Point {
    let is_valid = |point: &Point| file.load(&design.variant(0, 0, point).changes).is_ok();
    scattered(design).find(is_valid).unwrap_or_else(|| middle(design))
}

pub struct Space<'a> {
    pub file: &'a ModelFile,
    pub design: &'a Design,
    pub goal: &'a Goal,
}

impl Space<'_> {
    fn sizes(&self) -> impl Iterator<Item = usize> {
        self.design.axes.iter().map(|axis| axis.values.len())
    }

    pub fn load(&self, point: &[usize]) -> Result<Model> {
        self.design.load(self.file, &self.design.variant(0, 0, point))
    }

    pub fn name(&self, point: &[usize]) -> String {
        self.design.variant(0, 0, point).name
    }

    /// How far a point is from meeting the requirements that need no run.
    pub fn violation(&self, point: &[usize]) -> f64 {
        self.goal.violation(
            point,
            self.goal.needs_params().then(|| self.load(point).ok()).flatten().as_ref(),
        )
    }

    /// Every allowed point, unless there are more than `most` or too many combinations to look through.
    pub fn list(&self, most: usize) -> Option<Vec<Point>> {
        let size = Some(self.design.size()).filter(|&size| {
            size <= if self.goal.needs_params() { MOST_SIFTED_BY_LOADING } else { MOST_SIFTED }
        })?;
        let allowed = (0..size as usize)
            .map(|index| self.design.point(index).0)
            .filter(|point| self.violation(point) == 0.0);
        Some(allowed.take(most + 1).collect::<Vec<_>>()).filter(|points| points.len() <= most)
    }

    /// The points that are `step` away on one axis, or on two in opposite directions, which keeps a total the same.
    fn moves(&self, point: &[usize], step: usize) -> Vec<Point> {
        let sizes: Vec<_> = self.sizes().collect();
        let axes = || (0..point.len()).map(Some).chain([None]);
        let moved = |(up, down): (Option<usize>, Option<usize>)| {
            let mut point = point.to_vec();
            if let Some(up) = up {
                point[up] = Some(point[up] + step).filter(|&position| position < sizes[up])?;
            }
            if let Some(down) = down {
                point[down] = point[down].checked_sub(step)?;
            }
            Some(point)
        };
        axes()
            .flat_map(|up| axes().map(move |down| (up, down)))
            .filter(|(up, down)| up != down)
            .filter_map(moved)
            .collect()
    }

    pub fn neighbours(&self, point: &[usize], step: usize) -> Vec<Point> {
        self.moves(point, step).into_iter().filter(|point| self.violation(point) == 0.0).collect()
    }

    /// The strides to try, from a quarter of the longest axis down to 1.
    pub fn strides(&self) -> impl Iterator<Item = usize> + use<> {
        let longest = self.sizes().max().unwrap_or(1);
        std::iter::successors(Some((longest / 4).max(1)), |&stride| {
            (stride > 1).then_some(stride / 2)
        })
    }

    /// An allowed point near this one, by taking whichever move lessens the violation most.
    pub fn repair(&self, mut point: Point) -> Option<Point> {
        let mut violation = self.violation(&point);
        for stride in self.strides() {
            while violation > 0.0 {
                // Among equals, the move that keeps the settings most alike.
                let spread = |point: &Point| {
                    point.iter().map(|&position| position * position).sum::<usize>()
                };
                let moves = self
                    .moves(&point, stride)
                    .into_iter()
                    .map(|point| (self.violation(&point), point));
                let best =
                    moves.min_by(|a, b| a.0.total_cmp(&b.0).then(spread(&a.1).cmp(&spread(&b.1))));
                let Some(better) = best.filter(|best| best.0 < violation) else { break };
                (violation, point) = better;
            }
        }
        (violation == 0.0).then_some(point)
    }
}
