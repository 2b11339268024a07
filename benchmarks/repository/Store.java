import java.io.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import org.pentaho.di.core.KettleEnvironment;
import org.pentaho.di.core.database.DatabaseMeta;
import org.pentaho.di.base.AbstractMeta;
import org.pentaho.di.job.JobMeta;
import org.pentaho.di.repository.*;
import org.pentaho.di.repository.kdr.*;
import org.pentaho.di.trans.TransMeta;

/**
 * Has Kettle work on database repositories. Each line of standard input is a command and its arguments, with tabs between.
 *
 * <pre>
 * create TYPE HOST DATABASE PORT USER PASSWORD   make a repository, and open it
 * open   TYPE HOST DATABASE PORT USER PASSWORD
 * copy   FROM TO                                 copy an SQLite file
 * save   FILE NAME                               save a file into the root folder; the name ends in .kjb or .ktr
 * load   NAME TARGET                             write what the repository gives back as XML
 * read   FILE TARGET                             write what a file gives as XML
 * </pre>
 */
public class Store {
  private static KettleDatabaseRepository repository;

  public static void main(String[] arguments) throws Exception {
    KettleEnvironment.init();
    BufferedReader lines = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = lines.readLine()) != null; ) {
      try {
        obey(line.split("\t", -1));
      } catch (Throwable error) {
        System.out.println("FAILED " + line + ": " + String.valueOf(error).replaceAll("\\s+", " "));
      }
    }
    System.exit(0);
  }

  private static void obey(String[] words) throws Exception {
    switch (words[0]) {
      case "create", "open" -> open(words);
      case "copy" -> Files.copy(Path.of(words[1]), Path.of(words[2]));
      case "save" -> save(read(words[1]), words[2]);
      case "load" -> write(load(words[1]), words[2]);
      case "read" -> write(read(words[1]), words[2]);
      default -> throw new IllegalArgumentException(words[0]);
    }
  }

  private static void open(String[] words) throws Exception {
    if (repository != null) repository.disconnect();
    DatabaseMeta database = new DatabaseMeta("store", words[1], "Native", words[2], words[3], words[4], words[5], words[6]);
    if (words[1].equals("SQLITE")) database.setConnectSQL("PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY");
    repository = new KettleDatabaseRepository();
    repository.init(new KettleDatabaseRepositoryMeta("KettleDatabaseRepository", "etl", "", database));
    if (words[0].equals("create")) {
      repository.connectionDelegate.connect(true, true);
      repository.createRepositorySchema(null, false, new java.util.ArrayList<>(), false);
      repository.disconnect();
    }
    repository.connect("admin", "admin");
  }

  private static AbstractMeta read(String file) throws Exception {
    return file.endsWith(".kjb") ? new JobMeta(file, null) : new TransMeta(file);
  }

  private static void save(AbstractMeta meta, String name) throws Exception {
    meta.setName(bare(name));
    meta.setFilename(null);
    meta.setRepositoryDirectory(repository.loadRepositoryDirectoryTree());
    repository.save((RepositoryElementInterface) meta, "", null, true);
  }

  private static AbstractMeta load(String name) throws Exception {
    RepositoryDirectoryInterface root = repository.loadRepositoryDirectoryTree();
    if (name.endsWith(".kjb")) return repository.loadJob(bare(name), root, null, null);
    return repository.loadTransformation(bare(name), root, null, true, null);
  }

  private static void write(AbstractMeta meta, String target) throws Exception {
    Files.writeString(Path.of(target), meta instanceof JobMeta job ? job.getXML() : ((TransMeta) meta).getXML());
  }

  private static String bare(String name) {
    return name.substring(0, name.lastIndexOf('.'));
  }
}
