<?xml version="1.0"?>
<!DOCTYPE import-control PUBLIC "-//Checkstyle//DTD ImportControl Configuration 1.4//EN"
  "https://checkstyle.org/dtds/import_control_1_4.dtd">
<!--
  Which of Cistern's packages may import which. An import that is not listed fails the build.

  Each bundle first lists the bundles that it may use. Its packages follow from the lowest layer to the highest, and
  each may import only packages above it in this file, so there are no cycles.
-->
<import-control pkg="dev.cistern">
  <allow pkg="(?!dev\.cistern\.).*" regex="true"/>

  <subpackage name="api">
    <subpackage name="bytes">
      <allow pkg="dev.cistern.api" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="settings">
      <allow pkg="dev.cistern.api" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="model">
      <allow pkg="dev.cistern.api" exact-match="true" local-only="true"/>
      <allow pkg="dev.cistern.api.bytes" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="filter">
      <allow pkg="dev.cistern.api.(model|settings)" regex="true" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="format">
      <allow pkg="dev.cistern.api.(bytes|model)" regex="true" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="snapshot">
      <allow pkg="dev.cistern.api.model" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="storage">
      <allow pkg="dev.cistern.api" exact-match="true" local-only="true"/>
      <allow pkg="dev.cistern.api.model" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="transaction">
      <allow pkg="dev.cistern.api.(bytes|model)" regex="true" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="reader">
      <allow pkg="dev.cistern.api" exact-match="true" local-only="true"/>
      <allow pkg="dev.cistern.api.(filter|model|settings|snapshot|transaction)" regex="true" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="sink">
      <allow pkg="dev.cistern.api" exact-match="true" local-only="true"/>
      <allow pkg="dev.cistern.api.(format|model|settings)" regex="true" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="admin">
      <allow pkg="dev.cistern.api" exact-match="true" local-only="true"/>
      <allow pkg="dev.cistern.api.(bytes|filter|reader|storage|transaction)" regex="true" exact-match="true" local-only="true"/>
    </subpackage>
  </subpackage>

  <subpackage name="client"/>

  <subpackage name="login"/>

  <subpackage name="webconsole"/>

  <subpackage name="common">
    <allow pkg="dev.cistern.api"/>
  </subpackage>

  <subpackage name="mysql">
    <allow pkg="dev.cistern.api"/>
    <subpackage name="sql">
      <allow pkg="dev.cistern.mysql.charset" exact-match="true" local-only="true"/>
    </subpackage>
  </subpackage>

  <subpackage name="shell">
    <allow pkg="dev.cistern.api"/>
  </subpackage>

  <subpackage name="binlog">
    <allow pkg="dev.cistern.api"/>
    <allow pkg="dev.cistern.common"/>
    <allow pkg="dev.cistern.mysql"/>
    <subpackage name="gtid">
      <allow pkg="dev.cistern.binlog.event" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="table">
      <allow pkg="dev.cistern.binlog.event" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="cursor">
      <allow pkg="dev.cistern.binlog.(event|gtid)" regex="true" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="row">
      <allow pkg="dev.cistern.binlog.(event|table)" regex="true" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="connection">
      <allow pkg="dev.cistern.binlog.(cursor|event|gtid)" regex="true" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="file">
      <allow pkg="dev.cistern.binlog.(cursor|event)" regex="true" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="schema">
      <allow pkg="dev.cistern.binlog.(connection|cursor|event|row|table)" regex="true" exact-match="true" local-only="true"/>
    </subpackage>
  </subpackage>

  <subpackage name="filter">
    <allow pkg="dev.cistern.api"/>
    <allow pkg="dev.cistern.common"/>
  </subpackage>

  <subpackage name="formats">
    <allow pkg="dev.cistern.api"/>
    <allow pkg="dev.cistern.common"/>
    <subpackage name="canal">
      <allow pkg="dev.cistern.formats" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="debezium">
      <allow pkg="dev.cistern.formats" exact-match="true" local-only="true"/>
    </subpackage>
  </subpackage>

  <subpackage name="http">
    <allow pkg="dev.cistern.api"/>
    <allow pkg="dev.cistern.common"/>
  </subpackage>

  <subpackage name="karaf">
    <allow pkg="dev.cistern.api"/>
    <allow pkg="dev.cistern.common"/>
  </subpackage>

  <subpackage name="runtime">
    <allow pkg="dev.cistern.runtime" local-only="true"/>
    <allow pkg="dev.cistern.api"/>
    <allow pkg="dev.cistern.common"/>
    <subpackage name="commit">
      <allow pkg="dev.cistern.runtime.state" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="config">
      <allow pkg="dev.cistern.runtime.services" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="consumer">
      <allow pkg="dev.cistern.runtime.(services|state)" regex="true" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="filter">
      <allow pkg="dev.cistern.runtime.(config|state)" regex="true" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="lifecycle">
      <allow pkg="dev.cistern.runtime.config" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="snapshot">
      <allow pkg="dev.cistern.runtime.(commit|config|filter|state)" regex="true" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="capture">
      <allow pkg="dev.cistern.runtime.(commit|config|filter|lifecycle|snapshot|state)" regex="true" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="store">
      <allow pkg="dev.cistern.runtime.(capture|config|filter|lifecycle|services|snapshot)" regex="true" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="sink">
      <allow pkg="dev.cistern.runtime.(config|consumer|lifecycle|services|snapshot|state|store)" regex="true" exact-match="true" local-only="true"/>
    </subpackage>
  </subpackage>

  <subpackage name="sink.jdbc">
    <allow pkg="dev.cistern.sink.jdbc" local-only="true"/>
    <allow pkg="dev.cistern.api"/>
    <allow pkg="dev.cistern.common"/>
    <allow pkg="dev.cistern.mysql"/>
    <subpackage name="dialect">
      <allow pkg="dev.cistern.sink.jdbc.connection" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="dialect.mysql">
      <allow pkg="dev.cistern.sink.jdbc.(connection|dialect)" regex="true" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="dialect.postgres">
      <allow pkg="dev.cistern.sink.jdbc.(connection|dialect)" regex="true" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="rows">
      <allow pkg="dev.cistern.sink.jdbc.(connection|dialect)" regex="true" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="tables">
      <allow pkg="dev.cistern.sink.jdbc.(connection|dialect)" regex="true" exact-match="true" local-only="true"/>
    </subpackage>
  </subpackage>

  <subpackage name="sink.kafka">
    <allow pkg="dev.cistern.api"/>
    <allow pkg="dev.cistern.common"/>
  </subpackage>

  <subpackage name="storage.mvstore">
    <allow pkg="dev.cistern.storage.mvstore" local-only="true"/>
    <allow pkg="dev.cistern.api"/>
    <allow pkg="dev.cistern.common"/>
    <subpackage name="segment">
      <allow pkg="dev.cistern.storage.mvstore.io" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="recovery">
      <allow pkg="dev.cistern.storage.mvstore.(io|segment)" regex="true" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="write">
      <allow pkg="dev.cistern.storage.mvstore.(io|segment)" regex="true" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="retention">
      <allow pkg="dev.cistern.storage.mvstore.(io|segment|write)" regex="true" exact-match="true" local-only="true"/>
    </subpackage>
  </subpackage>

  <subpackage name="support">
    <allow pkg="dev.cistern.api"/>
    <allow pkg="dev.cistern.common"/>
    <subpackage name="capture">
      <allow pkg="dev.cistern.support.sql" exact-match="true" local-only="true"/>
    </subpackage>
  </subpackage>

  <subpackage name="transactions">
    <allow pkg="dev.cistern.api"/>
    <allow pkg="dev.cistern.common"/>
  </subpackage>

  <subpackage name="inspector">
    <allow pkg="dev.cistern.inspector" local-only="true"/>
    <allow pkg="dev.cistern.api"/>
    <allow pkg="dev.cistern.binlog"/>
    <allow pkg="dev.cistern.common"/>
    <allow pkg="dev.cistern.mysql"/>
    <subpackage name="scan">
      <allow pkg="dev.cistern.inspector.output" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="report">
      <allow pkg="dev.cistern.inspector.(literal|output|scan)" regex="true" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="sql">
      <allow pkg="dev.cistern.inspector.(literal|output|scan)" regex="true" exact-match="true" local-only="true"/>
    </subpackage>
  </subpackage>

  <subpackage name="reader.db2">
    <allow pkg="dev.cistern.reader.db2" local-only="true"/>
    <allow pkg="dev.cistern.api"/>
    <allow pkg="dev.cistern.common"/>
    <allow pkg="dev.cistern.support"/>
    <subpackage name="log">
      <allow pkg="dev.cistern.reader.db2.connection.child" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="connection">
      <allow pkg="dev.cistern.reader.db2.(connection.child|log)" regex="true" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="position">
      <allow pkg="dev.cistern.reader.db2.(connection|log)" regex="true" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="schema">
      <allow pkg="dev.cistern.reader.db2.(connection|log)" regex="true" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="decode">
      <allow pkg="dev.cistern.reader.db2.(log|schema)" regex="true" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="transaction">
      <allow pkg="dev.cistern.reader.db2.(decode|log|schema)" regex="true" exact-match="true" local-only="true"/>
    </subpackage>
  </subpackage>

  <subpackage name="reader.mysql">
    <allow pkg="dev.cistern.reader.mysql" local-only="true"/>
    <allow pkg="dev.cistern.api"/>
    <allow pkg="dev.cistern.binlog"/>
    <allow pkg="dev.cistern.mysql"/>
    <allow pkg="dev.cistern.support"/>
    <subpackage name="snapshot">
      <allow pkg="dev.cistern.reader.mysql.position" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="connection">
      <allow pkg="dev.cistern.reader.mysql.(decode|position|snapshot)" regex="true" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="transaction">
      <allow pkg="dev.cistern.reader.mysql.(connection|decode|position|snapshot)" regex="true" exact-match="true" local-only="true"/>
    </subpackage>
  </subpackage>

  <subpackage name="reader.oceanbase">
    <allow pkg="dev.cistern.reader.oceanbase" local-only="true"/>
    <allow pkg="dev.cistern.api"/>
    <allow pkg="dev.cistern.common"/>
    <allow pkg="dev.cistern.mysql"/>
    <allow pkg="dev.cistern.support"/>
    <subpackage name="schema">
      <allow pkg="dev.cistern.reader.oceanbase.decode" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="connection">
      <allow pkg="dev.cistern.reader.oceanbase.(decode|position)" regex="true" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="transaction">
      <allow pkg="dev.cistern.reader.oceanbase.(decode|position|schema)" regex="true" exact-match="true" local-only="true"/>
    </subpackage>
  </subpackage>

  <subpackage name="reader.oracle">
    <allow pkg="dev.cistern.reader.oracle" local-only="true"/>
    <allow pkg="dev.cistern.api"/>
    <allow pkg="dev.cistern.common"/>
    <allow pkg="dev.cistern.support"/>
    <subpackage name="connection.mining">
      <allow pkg="dev.cistern.reader.oracle.connection" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="position">
      <allow pkg="dev.cistern.reader.oracle.(connection|connection.mining)" regex="true" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="schema">
      <allow pkg="dev.cistern.reader.oracle.(connection|connection.mining)" regex="true" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="decode">
      <allow pkg="dev.cistern.reader.oracle.(connection|connection.mining|decode.redo|schema)" regex="true" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="transaction">
      <allow pkg="dev.cistern.reader.oracle.(connection|connection.mining|decode|decode.redo|position|schema)" regex="true" exact-match="true" local-only="true"/>
    </subpackage>
  </subpackage>

  <subpackage name="reader.postgres">
    <allow pkg="dev.cistern.reader.postgres" local-only="true"/>
    <allow pkg="dev.cistern.api"/>
    <allow pkg="dev.cistern.common"/>
    <allow pkg="dev.cistern.support"/>
    <subpackage name="connection">
      <allow pkg="dev.cistern.reader.postgres.position" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="schema">
      <allow pkg="dev.cistern.reader.postgres.connection" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="decode">
      <allow pkg="dev.cistern.reader.postgres.(connection|schema)" regex="true" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="schema.publication">
      <allow pkg="dev.cistern.reader.postgres.(connection|schema)" regex="true" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="snapshot">
      <allow pkg="dev.cistern.reader.postgres.(connection|decode|schema)" regex="true" exact-match="true" local-only="true"/>
    </subpackage>
    <subpackage name="transaction">
      <allow pkg="dev.cistern.reader.postgres.(connection|decode|position|snapshot)" regex="true" exact-match="true" local-only="true"/>
    </subpackage>
  </subpackage>
</import-control>
