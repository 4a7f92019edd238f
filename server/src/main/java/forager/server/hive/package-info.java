/** HiveServer2's Thrift protocol, for Hive's JDBC clients. */
@NullMarked
package forager.server.hive;

import org.jspecify.annotations.NullMarked;
