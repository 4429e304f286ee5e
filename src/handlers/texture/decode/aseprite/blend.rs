//! Aseprite's blend modes, which work on sRGB values as they are stored.
//!
//! The formulas are those of the W3C's Compositing and Blending, with three arithmetic modes added.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Normal,
    Multiply,
    Screen,
    Overlay,
    Darken,
    Lighten,
    ColorDodge,
    ColorBurn,
    HardLight,
    SoftLight,
    Difference,
    Exclusion,
    Hue,
    Saturation,
    Color,
    Luminosity,
    Addition,
    Subtract,
    Divide,
}

type Rgb = [f32; 3];

impl Mode {
    /// The mode with this number in a file.
    pub fn numbered(number: u16) -> Option<Self> {
        use Mode::*;
        #[rustfmt::skip]
        let modes = [
            Normal, Multiply, Screen, Overlay, Darken, Lighten, ColorDodge, ColorBurn, HardLight, SoftLight,
            Difference, Exclusion, Hue, Saturation, Color, Luminosity, Addition, Subtract, Divide,
        ];
        modes.get(usize::from(number)).copied()
    }

    /// The colour where both layers are opaque.
    fn mix(self, below: Rgb, above: Rgb) -> Rgb {
        let each = |mix: fn(f32, f32) -> f32| [0, 1, 2].map(|channel| mix(below[channel], above[channel]));
        match self {
            Self::Normal => above,
            Self::Multiply => each(|below, above| below * above),
            Self::Screen => each(screen),
            Self::Overlay => each(|below, above| hard_light(above, below)),
            Self::Darken => each(f32::min),
            Self::Lighten => each(f32::max),
            Self::ColorDodge => each(|below, above| divide(below, 1.0 - above)),
            Self::ColorBurn => each(|below, above| 1.0 - divide(1.0 - below, above)),
            Self::HardLight => each(hard_light),
            Self::SoftLight => each(soft_light),
            Self::Difference => each(|below, above| (below - above).abs()),
            Self::Exclusion => each(|below, above| below + above - 2.0 * below * above),
            Self::Hue => with_luminosity(with_saturation(above, saturation(below)), luminosity(below)),
            Self::Saturation => with_luminosity(with_saturation(below, saturation(above)), luminosity(below)),
            Self::Color => with_luminosity(above, luminosity(below)),
            Self::Luminosity => with_luminosity(below, luminosity(above)),
            Self::Addition => each(|below, above| (below + above).min(1.0)),
            Self::Subtract => each(|below, above| (below - above).max(0.0)),
            Self::Divide => each(divide),
        }
    }
}

/// The product of two bytes that stand for 0 to 1.
pub fn multiply(a: u8, b: u8) -> u8 {
    ((u16::from(a) * u16::from(b) + 127) / 255) as u8
}

/// Draws one pixel over another. Neither is premultiplied.
pub fn over(below: [u8; 4], mut above: [u8; 4], opacity: u8, mode: Mode) -> [u8; 4] {
    above[3] = multiply(above[3], opacity);
    if above[3] == 0 {
        return below;
    }
    if below[3] == 0 || (above[3] == u8::MAX && mode == Mode::Normal) {
        return above;
    }
    if mode != Mode::Normal {
        let [[below_color @ .., below_alpha], [above_color @ .., above_alpha]] =
            [below, above].map(|pixel| pixel.map(|value| f32::from(value) / 255.0));
        // Aseprite fades a mode in with the alpha below, and then again with both alphas.
        let share = below_alpha + (1.0 - below_alpha) * below_alpha * above_alpha;
        for (channel, mixed) in mode.mix(below_color, above_color).into_iter().enumerate() {
            above[channel] = ((above_color[channel] * (1.0 - share) + mixed * share) * 255.0 + 0.5) as u8;
        }
    }
    let alpha = above[3] + (below[3] - multiply(below[3], above[3]));
    let color = |channel: usize| {
        let difference = i32::from(above[channel]) - i32::from(below[channel]);
        (i32::from(below[channel]) + difference * i32::from(above[3]) / i32::from(alpha)) as u8
    };
    [color(0), color(1), color(2), alpha]
}

fn screen(below: f32, above: f32) -> f32 {
    below + above - below * above
}

fn divide(dividend: f32, divisor: f32) -> f32 {
    if dividend == 0.0 { 0.0 } else { (dividend / divisor).min(1.0) }
}

fn hard_light(below: f32, above: f32) -> f32 {
    if above <= 0.5 { below * 2.0 * above } else { screen(below, 2.0 * above - 1.0) }
}

fn soft_light(below: f32, above: f32) -> f32 {
    if above <= 0.5 {
        return below - (1.0 - 2.0 * above) * below * (1.0 - below);
    }
    let lightest = if below <= 0.25 { ((16.0 * below - 12.0) * below + 4.0) * below } else { below.sqrt() };
    below + (2.0 * above - 1.0) * (lightest - below)
}

fn luminosity([red, green, blue]: Rgb) -> f32 {
    0.3 * red + 0.59 * green + 0.11 * blue
}

/// The smallest and the largest channel.
fn extremes([red, green, blue]: Rgb) -> (f32, f32) {
    (red.min(green).min(blue), red.max(green).max(blue))
}

fn saturation(color: Rgb) -> f32 {
    let (low, high) = extremes(color);
    high - low
}

fn with_saturation(color: Rgb, wanted: f32) -> Rgb {
    let (low, high) = extremes(color);
    if high > low { color.map(|value| (value - low) * wanted / (high - low)) } else { [0.0; 3] }
}

fn with_luminosity(color: Rgb, wanted: f32) -> Rgb {
    let shift = wanted - luminosity(color);
    let color = color.map(|value| value + shift);
    // A colour that has left the range is drawn toward grey until it is back.
    let scale = match extremes(color) {
        (low, _) if low < 0.0 => wanted / (wanted - low),
        (_, high) if high > 1.0 => (1.0 - wanted) / (high - wanted),
        _ => 1.0,
    };
    color.map(|value| wanted + (value - wanted) * scale)
}
