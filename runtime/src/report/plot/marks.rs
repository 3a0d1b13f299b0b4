//! Draws one mark, with no more detail than a reader can see.

use std::collections::BTreeMap;
use std::io;

use plotters::coord::Shift;
use plotters::element::DashedPathElement;
use plotters::prelude::*;

use super::panel::{Mark, is_drawable};

/// The units of the canvas in a pixel. plotters rounds to whole units, which at one to the pixel
/// makes curves ragged.
pub(super) const PIXEL: i32 = 10;

/// With more distinct points than this, neighbours merge and are shaded by their number.
const MOST_POINTS: usize = 1500;

pub(super) type Area<'b> = DrawingArea<SVGBackend<'b>, Shift>;
pub(super) type Drawn = Result<(), DrawingAreaErrorKind<io::Error>>;
pub(super) type Spot = (i32, i32);

/// Draws in one colour.
pub(super) struct Pen<'p, 'b> {
    pub canvas: &'p Area<'b>,
    pub colour: RGBColor,
    /// Where a point of the data falls on the canvas.
    pub place: &'p dyn Fn([f64; 2]) -> Spot,
}

impl Pen<'_, '_> {
    pub fn draw(&self, mark: &Mark) -> Drawn {
        match mark {
            Mark::Line(points) => runs(points).try_for_each(|run| {
                let style = self.colour.stroke_width(22);
                self.canvas.draw(&PathElement::new(self.path(run.iter().copied()), style))
            }),
            Mark::Points(points) => self.points(points),
            Mark::Markers(points) => runs(points).flatten().try_for_each(|&point| {
                self.canvas.draw(&Circle::new((self.place)(point), 55, WHITE.filled()))?;
                self.canvas.draw(&Circle::new((self.place)(point), 43, self.colour.filled()))
            }),
            Mark::Bars(bars) => runs(bars).flatten().try_for_each(|&[left, right, height]| {
                let (top, bottom) = ((self.place)([left, height]), (self.place)([right, 0.0]));
                let corners = [(top.0 + PIXEL / 2, top.1), (bottom.0 - PIXEL / 2, bottom.1)];
                self.canvas.draw(&Rectangle::new(corners, self.colour.mix(0.35).filled()))
            }),
            Mark::Band(band) => runs(band).try_for_each(|run| {
                let mut outline = self.path(run.iter().map(|&[x, lower, _]| [x, lower]));
                outline.extend(self.path(run.iter().rev().map(|&[x, _, upper]| [x, upper])));
                self.canvas.draw(&Polygon::new(outline, self.colour.mix(0.2)))
            }),
            Mark::Region(edge) => {
                let outline = self.path(runs(edge).flatten().copied());
                self.canvas.draw(&Polygon::new(outline.clone(), self.colour.mix(0.55)))?;
                self.canvas.draw(&PathElement::new(outline, self.colour.stroke_width(12)))
            }
            Mark::Guides(guides) => {
                guides.iter().flat_map(|ends| runs(ends)).try_for_each(|ends| {
                    let (ends, style) =
                        (self.path(ends.iter().copied()), self.colour.stroke_width(13));
                    self.canvas.draw(&DashedPathElement::new(ends, 6 * PIXEL, 4 * PIXEL, style))
                })
            }
        }
    }

    /// A line, with only the first, highest, lowest and last of its spots in each column of pixels.
    fn path(&self, points: impl Iterator<Item = [f64; 2]>) -> Vec<Spot> {
        let spots: Vec<Spot> = points.map(self.place).collect();
        let columns = spots.chunk_by(|a, b| a.0 / PIXEL == b.0 / PIXEL);
        let kept = columns.flat_map(|column| {
            let (all, height) = (0..column.len(), |at: &usize| column[*at].1);
            let (highest, lowest) = (all.clone().min_by_key(height), all.max_by_key(height));
            let mut kept = [0, highest.unwrap_or(0), lowest.unwrap_or(0), column.len() - 1];
            kept.sort_unstable();
            kept.map(|at| column[at])
        });
        let mut kept: Vec<Spot> = kept.collect();
        kept.dedup();
        kept
    }

    /// Points in one spot merge, and grow with their number.
    fn points(&self, points: &[([f64; 2], f64)]) -> Drawn {
        let merged = |cell: i32, most: usize| {
            let mut cells = BTreeMap::<Spot, f64>::new();
            for &(point, weight) in points.iter().filter(|(point, _)| is_whole(point)) {
                let (x, y) = (self.place)(point);
                let centre = |along: i32| along / cell * cell + cell / 2;
                *cells.entry((centre(x), centre(y))).or_default() += weight;
                if cells.len() > most {
                    return None;
                }
            }
            Some(cells)
        };
        let apart = merged(PIXEL / 2, MOST_POINTS);
        let is_crowded = apart.is_none();
        let cells = apart.or_else(|| merged(8 * PIXEL, usize::MAX)).unwrap_or_default();
        let least = cells.values().copied().fold(f64::INFINITY, f64::min);
        let most = cells.values().copied().fold(4.0 * least, f64::max);
        let smallest = if cells.len() > 200 { 24.0 } else { 33.0 };
        cells.into_iter().try_for_each(|(spot, weight)| {
            let share = ((weight - least) / (most - least)).sqrt();
            let (radius, opacity) = match is_crowded {
                true => (42.0, (15.0 + 75.0 * share).round() / 100.0),
                false => (smallest * (1.0 + share), 0.65),
            };
            self.canvas.draw(&Circle::new(spot, radius as u32, self.colour.mix(opacity).filled()))
        })
    }
}

fn is_whole<const N: usize>(point: &[f64; N]) -> bool {
    point.iter().all(|&value| is_drawable(value))
}

/// The stretches of points that can be drawn.
fn runs<const N: usize>(points: &[[f64; N]]) -> impl Iterator<Item = &[[f64; N]]> {
    points.split(|point| !is_whole(point)).filter(|run| !run.is_empty())
}

/// A small mark of the same kind for a legend, in the unit square.
pub(super) fn swatch(mark: &Mark) -> Mark {
    let across = [[0.0, 0.5], [1.0, 0.5]];
    match mark {
        Mark::Line(_) => Mark::Line(across.into()),
        Mark::Points(_) => Mark::Points(vec![([0.5; 2], 1.0)]),
        Mark::Markers(_) => Mark::Markers(vec![[0.5; 2]]),
        Mark::Bars(_) => Mark::Bars(vec![[0.0, 1.0, 1.0]]),
        Mark::Band(_) => Mark::Band(vec![[0.0, 0.0, 1.0], [1.0, 0.0, 1.0]]),
        Mark::Region(_) => {
            Mark::Region(vec![[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0], [0.0, 0.0]])
        }
        Mark::Guides(_) => Mark::Guides(vec![across]),
    }
}
