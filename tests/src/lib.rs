//! What the tests of the public API share.
