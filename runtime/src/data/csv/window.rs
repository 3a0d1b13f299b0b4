//! A moving window of text over a file, so that the whole of it is never in memory.

use std::io::{self, Read, Seek};

use encoding_rs::{Decoder, UTF_8};
use memchr::{memchr2_iter, memrchr2};

const WINDOW_BYTES: usize = 1 << 23;
const READ_BYTES: usize = 1 << 17;

pub(super) trait Input: Read + Seek {}

impl<T: Read + Seek> Input for T {}

pub(super) struct Window<'i> {
    input: &'i mut dyn Input,
    size: u64,
    decoder: Decoder,
    bytes: Vec<u8>,
    bytes_read: u64,
    text: String,
    pub(super) is_last: bool,
}

impl<'i> Window<'i> {
    /// The start of an input of about `size` bytes, with enough lines to show its layout.
    pub(super) fn open(input: &'i mut dyn Input, size: u64) -> io::Result<Self> {
        input.rewind()?;
        let (decoder, text) = (UTF_8.new_decoder(), String::new());
        let bytes = vec![0; size.clamp(1 << 10, READ_BYTES as u64) as usize];
        let mut window = Self { input, size, decoder, bytes, bytes_read: 0, text, is_last: false };
        while !window.is_last
            && memchr2_iter(b'\n', b'\r', window.text.as_bytes()).nth(32).is_none()
        {
            window.slide(0)?;
        }
        Ok(window)
    }

    /// Lets go of the first `used` bytes and reads on. The window grows to hold a long record.
    pub(super) fn slide(&mut self, used: usize) -> io::Result<()> {
        self.text.drain(..used);
        let wanted = WINDOW_BYTES.max(2 * self.text.len());
        while !self.is_last && self.text.len() < wanted {
            let count = match self.input.read(&mut self.bytes) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                count => count?,
            };
            self.bytes_read += count as u64;
            self.is_last = count == 0;
            self.text
                .try_reserve(self.decoder.max_utf8_buffer_length(count).unwrap_or(usize::MAX))?;
            let _ =
                self.decoder.decode_to_string(&self.bytes[..count], &mut self.text, self.is_last);
        }
        Ok(())
    }

    /// The whole lines in view.
    pub(super) fn lines(&self) -> &str {
        if self.is_last {
            return &self.text;
        }
        // A final `\r` may be half of a `\r\n`.
        let text = self.text.strip_suffix('\r').unwrap_or(&self.text);
        &text[..memrchr2(b'\n', b'\r', text.as_bytes()).map_or(0, |end| end + 1)]
    }

    /// How many times what has been read the whole input is.
    pub(super) fn scale(&self) -> f64 {
        self.size as f64 / self.bytes_read.max(1) as f64
    }
}
