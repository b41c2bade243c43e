<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-id3desk">
    <comment>ID3 Desk project</comment>
    <icon name="id3desk"/>
    <glob pattern="*.id3desk"/>
  </mime-type>
</mime-info>
