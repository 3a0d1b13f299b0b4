//! Reads a plot back as a person would: its words, and its marks against the labels of its ticks.

use std::path::Path;

use wilks::Plot;

pub const BLUE: &str = "#0072B2";
pub const RED: &str = "#D55E00";

pub struct Picture {
    pub svg: String,
    pub texts: Vec<String>,
    /// For each axis, the place and value of each tick.
    ticks: [Vec<[f64; 2]>; 2],
}

impl Picture {
    /// Saves the plot under `target/tmp`, to be looked at, and checks that all is on the canvas.
    pub fn of(name: &str, plot: wilks::Result<Plot>) -> Self {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.svg"));
        plot.unwrap().save_svg(&path).unwrap();
        let svg = std::fs::read_to_string(path).unwrap();
        let document = roxmltree::Document::parse(&svg).unwrap();
        let canvas = numbers(document.root_element().attribute("viewBox").unwrap());
        let (mut texts, mut ticks) = (Vec::new(), [Vec::new(), Vec::new()]);
        for node in document.root_element().children().filter(|node| node.is_element()) {
            let spots = spots(node);
            let is_inside =
                |&[x, y]: &[f64; 2]| x >= 0.0 && x <= canvas[2] && y >= 0.0 && y <= canvas[3];
            assert!(spots.iter().all(is_inside), "{name}: {node:?} is off the canvas");
            if let Some(text) = node.text().map(str::trim) {
                let side = usize::from(node.attribute("text-anchor") == Some("end"));
                let value = text.replace('−', "-").parse().ok();
                ticks[side].extend(value.map(|value| [spots[0][side], value]));
                texts.push(text.to_owned());
            }
        }
        Self { svg, texts, ticks }
    }

    #[track_caller]
    pub fn assert_says(&self, texts: &[&str]) {
        for text in texts {
            assert!(self.texts.iter().any(|own| own == text), "no `{text}` in {:?}", self.texts);
        }
    }

    /// The points of each such shape within a single panel's axes, in the units of the data.
    pub fn shapes(&self, tag: &str, colour: &str) -> Vec<Vec<[f64; 2]>> {
        let document = roxmltree::Document::parse(&self.svg).unwrap();
        let lines = document.descendants().filter(|node| node.has_tag_name("line"));
        let top = lines.flat_map(spots).map(|[_, y]| y).fold(f64::INFINITY, f64::min);
        let read = |spot: [f64; 2]| {
            [0, 1].map(|side| {
                let (first, last) = (self.ticks[side][0], self.ticks[side].last().unwrap());
                first[1] + (spot[side] - first[0]) / (last[0] - first[0]) * (last[1] - first[1])
            })
        };
        let wanted = document.descendants().filter(|node| {
            node.has_tag_name(tag) && node.attributes().any(|attribute| attribute.value() == colour)
        });
        let inside = wanted.map(spots).filter(|spots| spots[0][1] >= top);
        inside.map(|spots| spots.into_iter().map(read).collect()).collect()
    }

    /// Checks that the shapes of this kind and colour follow a function.
    #[track_caller]
    pub fn assert_follows(&self, tag: &str, colour: &str, tolerance: f64, of: impl Fn(f64) -> f64) {
        let points = self.shapes(tag, colour).concat();
        assert!(points.len() > 2, "there is no such curve");
        for [x, y] in points {
            assert!((y - of(x)).abs() < tolerance, "{y} at {x}, not {}", of(x));
        }
    }
}

fn numbers(text: &str) -> Vec<f64> {
    text.split([' ', ','])
        .filter(|part| !part.is_empty())
        .map(|part| part.parse().unwrap())
        .collect()
}

fn spots(node: roxmltree::Node) -> Vec<[f64; 2]> {
    let names = ["points", "cx", "cy", "x", "y", "x1", "y1", "x2", "y2"];
    let all: Vec<f64> =
        names.iter().filter_map(|&name| node.attribute(name)).flat_map(numbers).collect();
    all.chunks(2).map(|pair| [pair[0], pair[1]]).collect()
}
