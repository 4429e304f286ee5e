//! Starts other people's servers on loopback, for the length of one test.

use std::fs;
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

pub const S3_KEY: &str = "test-key-id";
pub const S3_SECRET: &str = "test-secret-never-logged";
pub const S3_BUCKET: &str = "studio";
/// The login that nginx wants for uploads, as a URL spells it.
pub const NGINX_LOGIN: &str = "ci:p%40ss%2Fword";

/// A program that listens on `127.0.0.1:port` until this is dropped.
pub struct Server {
    child: Child,
    pub port: u16,
    pub dir: TempDir,
}

impl Server {
    /// rclone's S3 server, which checks signatures, with one empty bucket.
    pub fn s3() -> Self {
        Self::start(|dir, port| {
            fs::create_dir_all(dir.join("buckets").join(S3_BUCKET)).unwrap();
            let mut rclone = Command::new("rclone");
            rclone.args(["serve", "s3", "buckets", "--config", "rclone.conf", "--cache-dir", "cache"]);
            rclone.args(["--addr", &format!("127.0.0.1:{port}"), "--auth-key", &format!("{S3_KEY},{S3_SECRET}")]);
            rclone
        })
    }

    /// nginx, set up as the manual shows. With `tls`, its certificate is `cert.pem` in its folder.
    pub fn nginx(tls: bool) -> Self {
        Self::start(|dir, port| {
            let mut listen = format!("listen 127.0.0.1:{port}");
            if tls {
                make_certificate(dir);
                listen += " ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem";
            }
            let configuration = format!(
                "daemon off; master_process off; pid nginx.pid; events {{}}
                 http {{
                     access_log off; client_body_temp_path body;
                     proxy_temp_path body; fastcgi_temp_path body; uwsgi_temp_path body; scgi_temp_path body;
                     server {{
                         {listen};
                         location /cache/ {{
                             root store;
                             dav_methods PUT;
                             create_full_put_path on;
                             client_max_body_size 2g;
                             limit_except GET {{ auth_basic assetdb; auth_basic_user_file writers; }}
                         }}
                     }}
                 }}"
            );
            fs::write(dir.join("nginx.conf"), configuration).unwrap();
            fs::write(dir.join("writers"), "ci:{PLAIN}p@ss/word\n").unwrap();
            let mut nginx = Command::new("nginx");
            nginx.arg("-p").arg(dir).args(["-c", "nginx.conf", "-e", "stderr"]);
            nginx
        })
    }

    fn start(command: impl FnOnce(&Path, u16) -> Command) -> Self {
        let dir = TempDir::new().unwrap();
        let port = unused_port();
        let log = fs::File::create(dir.path().join("log")).unwrap();
        let mut command = command(dir.path(), port);
        command.current_dir(&dir).stdin(Stdio::null()).stdout(Stdio::null()).stderr(log);
        let child = command.spawn().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let mut server = Self { child, port, dir };

        // Neither server tells its parent when it is ready.
        let deadline = Instant::now() + Duration::from_secs(120);
        while TcpStream::connect(("127.0.0.1", port)).is_err() {
            let is_starting = server.child.try_wait().unwrap().is_none() && Instant::now() < deadline;
            assert!(is_starting, "{command:?}: {}", fs::read_to_string(server.dir.path().join("log")).unwrap());
            std::thread::sleep(Duration::from_millis(20));
        }
        server
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// A loopback port that was ours a moment ago, and that nothing listens on now.
fn unused_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// Writes a self-signed `cert.pem` and its `key.pem`.
pub fn make_certificate(dir: &Path) {
    let mut openssl = Command::new("openssl");
    openssl.current_dir(dir).args(["req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]);
    openssl.args(["-keyout", "key.pem", "-out", "cert.pem", "-days", "2", "-subj", "/CN=assetdb test"]);
    openssl.args([
        "-addext",
        "subjectAltName=IP:127.0.0.1,DNS:cache.test",
        "-addext",
        "basicConstraints=critical,CA:FALSE",
    ]);
    let output = openssl.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
