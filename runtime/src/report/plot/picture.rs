//! [`Plot`]: panels with a title, which a user can add to and save.

use std::path::Path;

use super::draw;
use super::panel::{Mark, PALETTE, Panel};
use crate::data::IntoColumn;
use crate::{Error, ErrorKind, Result};

/// A picture, from `plot` on a [`Fit`](crate::Fit), [`Profile`](crate::Profile),
/// [`Contour`](crate::Contour) or [`Comparison`](crate::Comparison), or from [`Plot::new`].
///
/// ```no_run
/// # fn draw(fit: &wilks::Fit) -> wilks::Result<()> {
/// fit.plot()?.title("Incubation period").x_label("days").save_svg("incubation.svg")
/// # }
/// ```
///
/// Values that are NaN or infinite are left out, and text that is too long is cut short.
#[derive(Clone, Debug)]
#[must_use = "a plot does nothing until `save_svg` or `to_svg`"]
pub struct Plot {
    title: String,
    /// At least one.
    panels: Vec<Panel>,
    size: [u32; 2],
}

impl Default for Plot {
    fn default() -> Self {
        Self::of(String::new(), vec![Panel::default()])
    }
}

impl Plot {
    /// Empty axes, for [`Plot::line`] and [`Plot::points`] to fill.
    pub fn new() -> Self {
        Self::default()
    }

    pub(super) fn of(title: String, panels: Vec<Panel>) -> Self {
        let size = if panels.len() > 1 { [640, 300] } else { [720, 420] };
        Self { title, panels, size }
    }

    /// Replaces the title. An empty one takes no room.
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// Replaces the label of each panel's horizontal axis.
    pub fn x_label(mut self, label: impl Into<String>) -> Self {
        let label = label.into();
        self.panels.iter_mut().for_each(|panel| panel.x.label.clone_from(&label));
        self
    }

    /// Replaces the label of each panel's vertical axis.
    pub fn y_label(mut self, label: impl Into<String>) -> Self {
        let label = label.into();
        self.panels.iter_mut().for_each(|panel| panel.y.label.clone_from(&label));
        self
    }

    /// Sets the size of each panel in pixels, which is kept between 320 × 200 and 4000 × 4000.
    pub fn size(self, width: u32, height: u32) -> Self {
        Self { size: [width.clamp(320, 4000), height.clamp(200, 4000)], ..self }
    }

    /// Adds a line through some points, in order, to the first panel. The columns are of any type
    /// that `data x = ..` accepts, and `label` goes in the legend.
    ///
    /// # Errors
    /// `Data` if the columns differ in length.
    pub fn line<'c>(
        self,
        label: &str,
        x: impl IntoColumn<'c>,
        y: impl IntoColumn<'c>,
    ) -> Result<Self> {
        Ok(self.with(label, Mark::Line(pairs(label, x, y)?)))
    }

    /// Adds points to the first panel, as [`Plot::line`] adds a line.
    ///
    /// # Errors
    /// `Data` if the columns differ in length.
    pub fn points<'c>(
        self,
        label: &str,
        x: impl IntoColumn<'c>,
        y: impl IntoColumn<'c>,
    ) -> Result<Self> {
        let points = pairs(label, x, y)?.into_iter().map(|point| (point, 1.0));
        Ok(self.with(label, Mark::Points(points.collect())))
    }

    fn with(mut self, label: &str, mark: Mark) -> Self {
        let panel = &mut self.panels[0];
        let uses = |colour: &_| panel.layers.iter().filter(|layer| layer.colour == *colour).count();
        let colour = PALETTE.into_iter().min_by_key(uses).unwrap_or(PALETTE[0]);
        panel.add(label, colour, mark);
        self
    }

    /// The picture as an SVG document.
    pub fn to_svg(&self) -> String {
        draw::svg(&self.title, &self.panels, self.size)
    }

    /// Writes the picture to an SVG file, replacing any that is there.
    ///
    /// # Errors
    /// `Io` if the file cannot be written.
    pub fn save_svg(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        std::fs::write(path, self.to_svg()).map_err(|cause| {
            let cure = "choose a path in a folder that exists and can be written to";
            Error::new(ErrorKind::Io, format!("cannot write {}: {cause}; {cure}", path.display()))
        })
    }
}

fn pairs<'c>(label: &str, x: impl IntoColumn<'c>, y: impl IntoColumn<'c>) -> Result<Vec<[f64; 2]>> {
    let (x, y) = (x.into_column(), y.into_column());
    if x.len() != y.len() {
        let (xs, ys) = (x.len(), y.len());
        return Err(Error::data(format!(
            "`{label}` has {xs} values of x and {ys} of y; give one of each for every point"
        )));
    }
    Ok(x.values().iter().zip(y.values()).map(|(&x, &y)| [x, y]).collect())
}
