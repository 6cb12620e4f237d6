//! Exports the bindings that the features `js` and `js-sync` turn on.

extern crate wgsort;
