package heddle.wire;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.ha.proto.HAServiceProtocolProtos;
import org.apache.hadoop.ipc.protobuf.IpcConnectionContextProtos;
import org.apache.hadoop.ipc.protobuf.ProtobufRpcEngine2Protos;
import org.apache.hadoop.ipc.protobuf.RpcHeaderProtos;
import org.apache.hadoop.security.proto.SecurityProtos;
import org.apache.hadoop.thirdparty.protobuf.DescriptorProtos.FileDescriptorSet;
import org.apache.hadoop.yarn.proto.YarnProtos;
import org.apache.hadoop.yarn.proto.YarnSecurityTokenProtos;
import org.apache.hadoop.yarn.proto.YarnServerResourceManagerServiceProtos;
import org.apache.hadoop.yarn.proto.YarnServiceProtos;

/** Writes the message definitions inside Hadoop's jars to a file, as a FileDescriptorSet. */
public final class Descriptors {
  private Descriptors() {}

  public static void main(String[] args) throws Exception {
    var set = FileDescriptorSet.newBuilder();
    List.of(
            HAServiceProtocolProtos.getDescriptor(),
            IpcConnectionContextProtos.getDescriptor(),
            ProtobufRpcEngine2Protos.getDescriptor(),
            RpcHeaderProtos.getDescriptor(),
            SecurityProtos.getDescriptor(),
            YarnProtos.getDescriptor(),
            YarnSecurityTokenProtos.getDescriptor(),
            YarnServerResourceManagerServiceProtos.getDescriptor(),
            YarnServiceProtos.getDescriptor())
        .forEach(file -> set.addFile(file.toProto()));
    Files.write(Path.of(args[0]), set.build().toByteArray());
  }
}
