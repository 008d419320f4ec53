"""Runs a Ray node for each home folder that is named, prints the address, and ends with stdin."""

import os
import sys

from ray._private.node import Node
from ray.cluster_utils import Cluster

# Even with the dashboard and the usage statistics off, this server asks cloud metadata addresses
# which provider it runs on. No option leaves it out, and tasks do not need it.
assert hasattr(Node, "start_api_server")
Node.start_api_server = lambda *arguments, **options: None


cluster = Cluster(enable_token_auth=True)
for home in sys.argv[1:]:
    os.environ["HOME"] = home
    head = {"include_dashboard": False, "no_monitor": True}
    cluster.add_node(num_cpus=0, node_ip_address="127.0.0.1", **{} if cluster.head_node else head)
print(cluster.address, flush=True)
sys.stdin.read()
cluster.shutdown()
