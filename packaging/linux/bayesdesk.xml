<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-bayesdesk">
    <comment>BayesDesk project</comment>
    <sub-class-of type="application/json"/>
    <icon name="bayesdesk"/>
    <glob pattern="*.bayesdesk"/>
  </mime-type>
</mime-info>
