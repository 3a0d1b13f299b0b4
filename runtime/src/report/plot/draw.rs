//! Lays out a title and panels, each with a legend above its axes, and writes them as SVG.

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::marks::{Area, Drawn, PIXEL, Pen, swatch};
use super::panel::{GREY, Panel, Ticks};
use super::ruler::Ruler;
use crate::report::text::printable;

const INK: RGBColor = RGBColor(36, 41, 47);
const GRID: RGBColor = RGBColor(232, 234, 237);

/// The heights of type, and other lengths, are in units of the canvas.
const TITLE: i32 = 16 * PIXEL;
const LABEL: i32 = 13 * PIXEL;
const SMALL: i32 = 12 * PIXEL;
const LINE: i32 = 20 * PIXEL;
const MARGIN: i32 = 14 * PIXEL;
const SWATCH: i32 = 22 * PIXEL;

/// The document. `size` is that of one panel, in pixels.
pub(super) fn svg(title: &str, panels: &[Panel], size: [u32; 2]) -> String {
    let columns = if panels.len() > 3 { 2 } else { 1 };
    let rows = panels.len().div_ceil(columns);
    let header = if title.is_empty() { 0 } else { MARGIN + TITLE };
    let [width, height] = [size[0] * columns as u32, size[1] * rows as u32];
    let units = (width * PIXEL as u32, height * PIXEL as u32 + header as u32);

    let mut document = String::new();
    let drawn = |canvas: Area| -> Drawn {
        canvas.fill(&WHITE)?;
        let title = fitted(title, TITLE * 11 / 10, units.0 as i32 - 2 * MARGIN);
        let style = TextStyle { font: font(TITLE).style(FontStyle::Bold), ..text(TITLE, &INK) };
        canvas.draw_text(&title, &style, (MARGIN, MARGIN + TITLE / 2))?;
        let areas = canvas.margin(header, 0, 0, 0).split_evenly((rows, columns));
        panels.iter().zip(&areas).try_for_each(|(panel, area)| draw_panel(&canvas, area, panel))?;
        canvas.present()
    };
    drawn(SVGBackend::with_string(&mut document, units).into_drawing_area())
        .expect("drawing on a string does no input or output");

    let opening = |width, height| format!(r#"<svg width="{width}" height="{height}""#);
    let scaled = opening(width, units.1 / PIXEL as u32) + r#" stroke-linejoin="round""#;
    document.replacen(&opening(units.0, units.1), &scaled, 1)
}

fn draw_panel(canvas: &Area, area: &Area, panel: &Panel) -> Drawn {
    let (width, height) = area.dim_in_pixel();
    let (width, height) = (width as i32, height as i32);
    let [x_extent, y_extent] = panel.extents();
    let widest =
        |ruler: &Ruler| ruler.labels().map(|label| breadth(label, SMALL)).max().unwrap_or(0);

    let y_ticks = match &panel.y.ticks {
        Ticks::Names(names) => {
            Ticks::Names(names.iter().map(|name| fitted(name, SMALL, width / 3)).collect())
        }
        other => other.clone(),
    };
    let y = Ruler::new(y_extent, &y_ticks, (height / (50 * PIXEL)) as usize);
    let left = widest(&y) + LINE / 2 + if panel.y.label.is_empty() { 0 } else { LINE };
    let room = width - left - 3 * MARGIN;
    let ruler = |spacing: i32| Ruler::new(x_extent, &panel.x.ticks, (room / spacing) as usize);
    let x = ruler((widest(&ruler(60 * PIXEL)) + LINE).max(60 * PIXEL));
    let right = (widest(&x) / 2).max(MARGIN);

    let top = draw_legend(canvas, area, panel, MARGIN + left, height / 3)?;
    let mut chart = ChartBuilder::on(area)
        .margin_top(top)
        .margin_right(right)
        .margin_bottom(MARGIN)
        .margin_left(MARGIN)
        .x_label_area_size(2 * LINE)
        .y_label_area_size(left)
        .build_cartesian_2d(x, y)?;
    chart
        .configure_mesh()
        .bold_line_style(GRID.stroke_width(PIXEL as u32))
        .axis_style(GREY.stroke_width(PIXEL as u32))
        .set_all_tick_mark_size(4 * PIXEL)
        .label_style(text(SMALL, &GREY))
        .axis_desc_style(text(LABEL, &INK))
        .x_desc(fitted(&panel.x.label, LABEL, room))
        .y_desc(fitted(&panel.y.label, LABEL, height - top - LINE))
        .draw()?;
    let place = |[x, y]: [f64; 2]| chart.backend_coord(&(x, y));
    let mut layers = panel.layers.iter();
    layers
        .try_for_each(|layer| Pen { canvas, colour: layer.colour, place: &place }.draw(&layer.mark))
}

/// Draws the legend and the note in lines from `indent` on, down to at most `deepest`, and gives
/// the depth that they take.
fn draw_legend(
    canvas: &Area,
    area: &Area,
    panel: &Panel,
    indent: i32,
    deepest: i32,
) -> Result<i32, DrawingAreaErrorKind<std::io::Error>> {
    let (origin, end) = (area.get_base_pixel(), area.dim_in_pixel().0 as i32 - MARGIN);
    let (mut x, mut y) = (indent, MARGIN + PIXEL * 4);
    for layer in panel.layers.iter().filter(|layer| !layer.label.is_empty()) {
        let offset = SWATCH + 6 * PIXEL;
        let label = fitted(&layer.label, SMALL, end - indent - offset);
        let length = offset + breadth(&label, SMALL);
        if x + length > end && x > indent {
            if y + LINE > deepest {
                break;
            }
            (x, y) = (indent, y + LINE);
        }
        let place = |[across, up]: [f64; 2]| {
            let (across, down) = (across * f64::from(SWATCH), (0.5 - up) * f64::from(SMALL));
            (origin.0 + x + across as i32, origin.1 + y + down as i32)
        };
        Pen { canvas, colour: layer.colour, place: &place }.draw(&swatch(&layer.mark))?;
        area.draw_text(&label, &text(SMALL, &INK), (x + offset, y))?;
        x += length + MARGIN;
    }
    if let Some(note) = &panel.note {
        y += LINE;
        area.draw_text(&fitted(note, SMALL, end - indent), &text(SMALL, &GREY), (indent, y))?;
    }
    Ok(y + LINE * 3 / 4)
}

/// plotters' SVG backend divides the size of a font by 1.24.
fn font(size: i32) -> FontDesc<'static> {
    ("Helvetica, Arial, sans-serif", f64::from(size) * 1.24).into_font()
}

fn text(size: i32, colour: &'static RGBColor) -> TextStyle<'static> {
    font(size).color(colour).pos(Pos::new(HPos::Left, VPos::Center))
}

/// A generous estimate of the width of some text, since the reader's fonts are unknown.
fn breadth(text: &str, size: i32) -> i32 {
    let hundredths = |character| match character {
        ' ' | 'i' | 'j' | 'l' | 't' | 'f' | 'r' | '.' | ',' | ':' | '(' | ')' | '[' | ']' => 38,
        'm' | 'w' | 'M' | 'W' | '%' | '@' | '\u{2e80}'.. => 100,
        'A'..='Z' | '−' | '&' | '<' | '>' | '=' | '+' => 78,
        _ => 64,
    };
    text.chars().map(|character| hundredths(character) * size / 100).sum()
}

/// A user's text, cut short if it would overrun. plotters escapes markup, but not the characters
/// that XML forbids.
fn fitted(text: &str, size: i32, room: i32) -> String {
    let mut shown = String::new();
    for character in printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}").chars() {
        shown.push(character);
        if breadth(&shown, size) > room {
            shown.pop();
            shown.pop();
            return shown + "…";
        }
    }
    shown
}
