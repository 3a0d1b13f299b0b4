//! What a plot shows, in the units of the data.

use plotters::style::RGBColor;

/// Okabe and Ito's colours, which readers with colour blindness can tell apart.
pub(super) const BLUE: RGBColor = RGBColor(0, 114, 178);
pub(super) const RED: RGBColor = RGBColor(213, 94, 0);
pub(super) const PALETTE: [RGBColor; 6] = [
    BLUE,
    RED,
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
];
pub(super) const GREY: RGBColor = RGBColor(100, 106, 115);

/// Whether a number can be drawn. The margin leaves room to subtract and pad without overflow.
pub(super) fn is_drawable(value: f64) -> bool {
    value.abs() < 1e300
}

/// The least and greatest of the values that can be drawn.
pub(super) fn extent(values: impl IntoIterator<Item = f64>) -> Option<[f64; 2]> {
    let ends = values.into_iter().filter(|&value| is_drawable(value)).map(|value| [value; 2]);
    ends.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}

/// One pair of axes.
#[derive(Clone, Debug, Default)]
pub(super) struct Panel {
    pub x: Axis,
    pub y: Axis,
    /// From the back to the front.
    pub layers: Vec<Layer>,
    /// What a reader must know that the marks do not show.
    pub note: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Axis {
    pub label: String,
    pub ticks: Ticks,
    /// Values that it must reach, besides those of the marks.
    pub reaches: Vec<f64>,
}

/// What an axis counts in.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum Ticks {
    #[default]
    Real,
    Whole,
    /// Days since 1970-01-01.
    Dates,
    /// A name for each of 0, 1, 2 and so on.
    Names(Vec<String>),
}

#[derive(Clone, Debug)]
pub(super) struct Layer {
    /// Its entry in the legend, if not empty.
    pub label: String,
    pub colour: RGBColor,
    pub mark: Mark,
}

/// A shape. A point that cannot be drawn is left out, and breaks a line.
#[derive(Clone, Debug)]
pub(super) enum Mark {
    Line(Vec<[f64; 2]>),
    /// Each with the number of observations that it stands for.
    Points(Vec<([f64; 2], f64)>),
    /// Points that are to stand out.
    Markers(Vec<[f64; 2]>),
    /// The left edge, right edge and height of each.
    Bars(Vec<[f64; 3]>),
    /// At each x in order, a lower and an upper y.
    Band(Vec<[f64; 3]>),
    /// The inside of a closed curve.
    Region(Vec<[f64; 2]>),
    /// Dashed straight lines, each between two points.
    Guides(Vec<[[f64; 2]; 2]>),
}

impl Panel {
    pub fn new(x: Axis, y: Axis) -> Self {
        Self { x, y, ..Self::default() }
    }

    pub fn add(&mut self, label: impl Into<String>, colour: RGBColor, mark: Mark) {
        self.layers.push(Layer { label: label.into(), colour, mark });
    }

    /// The range that each axis must cover.
    pub fn extents(&self) -> [Option<[f64; 2]>; 2] {
        [(0, &self.x), (1, &self.y)].map(|(side, axis)| {
            let corners = self.layers.iter().flat_map(|layer| layer.mark.corners());
            let drawn = corners.filter(|point| point.iter().all(|&value| is_drawable(value)));
            extent(drawn.map(|point| point[side]).chain(axis.reaches.iter().copied()))
        })
    }
}

impl Axis {
    pub fn new(label: impl Into<String>) -> Self {
        Self { label: label.into(), ..Self::default() }
    }

    pub fn ticks(self, ticks: Ticks) -> Self {
        Self { ticks, ..self }
    }

    pub fn whole_if(self, is_whole: bool) -> Self {
        if is_whole { self.ticks(Ticks::Whole) } else { self }
    }

    pub fn reaching(self, reaches: &[f64]) -> Self {
        Self { reaches: reaches.to_vec(), ..self }
    }
}

impl Mark {
    fn corners(&self) -> Box<dyn Iterator<Item = [f64; 2]> + '_> {
        match self {
            Self::Line(points) | Self::Markers(points) | Self::Region(points) => {
                Box::new(points.iter().copied())
            }
            Self::Points(points) => Box::new(points.iter().map(|&(point, _)| point)),
            Self::Bars(bars) => Box::new(bars.iter().flat_map(|&[a, b, y]| [[a, 0.0], [b, y]])),
            Self::Band(band) => Box::new(band.iter().flat_map(|&[x, a, b]| [[x, a], [x, b]])),
            Self::Guides(guides) => Box::new(guides.iter().flatten().copied()),
        }
    }
}
