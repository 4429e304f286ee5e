//! The answers of `why`, `unused`, `size`, `dupes` and `impact`.
