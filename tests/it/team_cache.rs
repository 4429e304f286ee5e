//! team_cache
