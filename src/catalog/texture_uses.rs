//! The edges that say what an image is used for.

use super::{Reader, Writer};
use crate::model::{AssetId, AssetPath, Result, TextureRole};

/// The assets that use a texture in one role.
pub(crate) struct TextureUse {
    pub role: TextureRole,
    /// The first of them by path.
    pub user: AssetPath,
    pub user_count: u32,
}

impl Reader<'_> {
    /// In the order of their roles.
    pub fn texture_uses(&self, texture: AssetId) -> Result<Vec<TextureUse>> {
        self.rows(
            "SELECT u.role, min(a.path), count(*) FROM texture_uses u CROSS JOIN assets a ON a.id = u.user_id
             WHERE u.texture_id = ?1 GROUP BY u.role ORDER BY u.role",
            [texture],
            |row| Ok(TextureUse { role: row.get(0)?, user: row.get(1)?, user_count: row.get(2)? }),
        )
    }

    pub fn roles_of(&self, texture: AssetId) -> Result<Vec<TextureRole>> {
        self.values("SELECT DISTINCT role FROM texture_uses WHERE texture_id = ?1", [texture])
    }

    /// The assets to which `user` gives a role.
    pub fn textures_used_by(&self, user: AssetId) -> Result<Vec<AssetId>> {
        self.values("SELECT texture_id FROM texture_uses WHERE user_id = ?1", [user])
    }
}

impl Writer<'_> {
    pub fn add_texture_use(&self, user: AssetId, texture: AssetId, role: TextureRole) -> Result<()> {
        self.run("INSERT OR IGNORE INTO texture_uses VALUES (?1, ?2, ?3)", (texture, role, user))
    }

    pub fn clear_texture_uses(&self, user: AssetId) -> Result<()> {
        self.run("DELETE FROM texture_uses WHERE user_id = ?1", [user])
    }
}
