# This formula has not been run on macOS, or by Homebrew. Put it in a tap, and set both addresses.
class Debrief < Formula
  desc "Diagnose what AI coding-agent workflows leave behind"
  homepage "https://example.com/OWNER/debrief"
  license "MIT"
  head "https://example.com/OWNER/debrief.git", branch: "main"

  depends_on "pkgconf" => :build
  depends_on "cmark-gfm"
  depends_on "gnuplot"
  depends_on "jansson"
  depends_on "libgit2"
  depends_on "libyaml"
  depends_on "sqlite"
  depends_on "xxhash"
  depends_on "zstd"

  uses_from_macos "expat"
  uses_from_macos "zlib"

  def install
    system "make", "install", "PREFIX=#{prefix}", "COMPLETIONDIR=#{bash_completion}"
  end

  test do
    (testpath/"runs.jsonl").write <<~JSON
      {"type":"run","id":"1","time":"2026-03-01T10:00:00Z","turns":7}
    JSON
    system bin/"debrief", "ingest", "runs.jsonl"
    assert_equal "7\n", shell_output("#{bin}/debrief sql --quiet 'SELECT turns FROM run'")
  end
end
